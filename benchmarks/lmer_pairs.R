# Usage: Rscript lmer_pairs.R RATINGS.csv FORMULA
# Fits each replication by REML, and prints every pair's difference with Satterthwaite's df.
suppressMessages(library(lmerTest))
arguments <- commandArgs(trailingOnly = TRUE)
ratings <- read.csv(arguments[1])
roles <- setdiff(names(ratings), "answer")
ratings[roles] <- lapply(ratings[roles], factor)
pairs <- combn(nlevels(ratings$system), 2)
unit <- diag(nlevels(ratings$system))
control <- lmerControl(calc.derivs = FALSE, check.conv.singular = "ignore")
rows <- lapply(split(ratings, ratings$replication), function(one) {
  fit <- lmer(as.formula(arguments[2]), one, control = control)
  contest(fit, unit[pairs[1, ], ] - unit[pairs[2, ], ], joint = FALSE, confint = FALSE)[1:3]
})
write.csv(setNames(do.call(rbind, rows), c("value", "standard_error", "df")), row.names = FALSE)
