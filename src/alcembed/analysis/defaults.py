"""The defaults of the analyses, for Python and the command line alike. It imports nothing."""

WINDOW = 5
ESTIMATOR = "paper"
SYNTAX = "glob"
MIN_LENGTH = 1
MIN_FREQUENCY = 1
NEIGHBORS = 10
CONTEXTS = 5
QUOTED_WORDS = 12
DIGITS = 3
SENSES = 2
CLUSTER = "auto"
ROLLING = 1
MIN_HITS = 50
PEERS = 100
WEIGHTS = "hit"
BOOTSTRAPS = 1000
PERMUTATIONS = 999
LEVEL = 0.95
SEED = 1
