# Everything that a rater reads. Translate the text and keep the keys.
# Save the file as UTF-8, and keep the indentation.

# The code of the raters' language. Right-to-left pages follow from the text itself.
language: en

# The words whose neighbours are compared. Both models must know each of them.
cues: [law, liberty, equality, justice, politics, tax, citizen, police]

# A practice task. A wrong answer gets a hint and another try.
trial:
  cue: coffee
  right: cup
  wrong: ladder

# Tasks with an obvious answer, mixed in with the real ones. A wrong answer ends the session.
screeners:
  - cue: doctor
    right: hospital
    wrong: pebble
  - cue: river
    right: water
    wrong: button

text:
  title: >-
    Which word goes better?
  # Each line becomes a paragraph.
  introduction: |-
    Every word has others that go with it. We call them its context words.
    A context word may often stand near the word, as "pillow" does near "bed". Or it may be used in the same situations, as "sofa" and "bed" both are when people talk of furniture.
  instructions: |-
    Each task shows a cue word and two candidates. Pick the one that is the better context word for the cue. Think above all of how the words are used in politics.
    You must pick exactly one, even if both fit or neither does. Go with your first impression.
    A few tasks have an obvious answer, to check that you are reading. A wrong answer to one of them ends the session. You start with a task for practice.
  start: >-
    Start
  practice: >-
    Practice
  # Keep {number} and {total}: the page fills them in.
  progress: >-
    Task {number} of {total}
  question: >-
    Which is the better context word for this cue?
  next: >-
    Next
  try_again: >-
    The other word goes better with the cue. Please try again.
  finished: >-
    That was the last task. Thank you!
  screened_out: >-
    That task had an obvious answer, and you picked the other word, so the session ends here. Thank you for your time.
  hand_in: >-
    This code holds your answers. Nothing has been sent. Copy it, or save it as a file, and hand it in as you were asked to.
  save: >-
    Save as a file
  copy_code: >-
    Copy
  copied: >-
    Copied
  # For a rater who closed the page and has come back.
  resume: >-
    Go on where I stopped
  # For the next person at the same computer.
  next_rater: >-
    Start as a new rater
  earlier_codes: >-
    Codes of earlier raters on this device
  needs_javascript: >-
    This page needs JavaScript.
