# Cross-validates C5.0. Arguments: TRUE for fuzzy thresholds or FALSE, then the tables that learners.py wrote.
library(C50)
args <- commandArgs(trailingOnly = TRUE)
control <- C5.0Control(fuzzyThreshold = as.logical(args[1]))

for (table in args[-1]) {
  rows <- read.csv(paste0(table, ".csv"), na.strings = "?", stringsAsFactors = TRUE)
  x <- rows[setdiff(names(rows), c("fold", "class"))]
  x <- Filter(function(column) length(unique(na.omit(column))) > 1, x) # C5.0 refuses a column of one outcome
  for (fold in sort(unique(rows$fold))) {
    test <- rows$fold == fold
    training <- !test | all(test)
    tree <- C5.0(x[training, , drop = FALSE], rows$class[training], control = control)
    answers <- cbind(which(test) - 1, predict(tree, x[test, , drop = FALSE], type = "prob"))
    write(t(answers), paste0(table, ".answers"), ncolumns = ncol(answers), append = TRUE, sep = ",")
    # C5.0 reports only the leaves that are not empty.
    write(paste0(tree$size, ",NA,NA"), paste0(table, ".sizes"), append = TRUE)
  }
}
