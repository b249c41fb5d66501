# Usage: Rscript lmer_anova.R RATINGS.csv FORMULA
# Fits the model by REML, and prints its type III F tests with Satterthwaite's df.
suppressMessages(library(lmerTest))
arguments <- commandArgs(trailingOnly = TRUE)
ratings <- read.csv(arguments[1])
roles <- setdiff(names(ratings), "answer")
ratings[roles] <- lapply(ratings[roles], factor)
control <- lmerControl(calc.derivs = FALSE, check.conv.singular = "ignore")
tests <- suppressMessages(anova(lmer(as.formula(arguments[2]), ratings, control = control)))
write.csv(setNames(tests[3:6], c("df1", "df2", "f", "p")))
