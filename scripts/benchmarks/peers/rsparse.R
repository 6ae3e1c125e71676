# Usage: Rscript rsparse.R FOLDER WORDS CELLS DIM ITERATIONS THREADS
# Reads rows, columns and counts from FOLDER, and writes vectors and seconds there.
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[1], name)
number <- setNames(as.integer(arguments[-1]), c("words", "cells", "dim", "iterations", "threads"))

counts <- Matrix::sparseMatrix(
  i = readBin(path("rows"), "integer", number["cells"]),
  j = readBin(path("columns"), "integer", number["cells"]),
  x = readBin(path("counts"), "double", number["cells"]),
  dims = unname(rep(number["words"], 2)), index1 = FALSE, repr = "T"
)
model <- rsparse::GloVe$new(rank = number[["dim"]], x_max = 100, learning_rate = 0.05)
seconds <- system.time(
  words <- model$fit_transform(counts, n_iter = number["iterations"], n_threads = number["threads"])
)[["elapsed"]]
writeBin(as.vector(t(words) + model$components), path("vectors"), size = 4)
writeLines(format(seconds), path("seconds"))
