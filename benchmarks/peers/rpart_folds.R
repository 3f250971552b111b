# Cross-validates rpart, pruned where its own cross-validation is best. Arguments: the tables that learners.py wrote.
library(rpart)

for (table in commandArgs(trailingOnly = TRUE)) {
  rows <- read.csv(paste0(table, ".csv"), na.strings = "?", stringsAsFactors = TRUE)
  for (fold in sort(unique(rows$fold))) {
    test <- rows$fold == fold
    set.seed(0)
    tree <- rpart(class ~ . - fold, rows[!test | all(test), ], method = "class", cp = 0, minsplit = 5)
    if (nrow(tree$cptable) > 1) tree <- prune(tree, cp = tree$cptable[which.min(tree$cptable[, "xerror"]), "CP"])
    found <- predict(tree, rows[test, ], type = "prob")
    proba <- matrix(0, sum(test), nlevels(rows$class)) # a fold may lack a class
    proba[, match(colnames(found), levels(rows$class))] <- found
    write(t(cbind(which(test) - 1, proba)), paste0(table, ".answers"), ncolumns = ncol(proba) + 1, append = TRUE, sep = ",")
    write(paste0(sum(tree$frame$var == "<leaf>"), ",0,", nrow(tree$frame)), paste0(table, ".sizes"), append = TRUE)
  }
}
