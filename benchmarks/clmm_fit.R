# Usage: Rscript clmm_fit.R ANSWERS.csv FORMULA [THRESHOLDS]
# Fits R's ordinal::clmm, and prints its estimates and the processor seconds that it took as JSON.
suppressMessages(library(ordinal))
arguments <- c(commandArgs(trailingOnly = TRUE), "flexible")
answers <- read.csv(arguments[1])
roles <- intersect(names(answers), c("listener", "system", "sentence", "speaker", "stimulus"))
answers[roles] <- lapply(answers[roles], factor)
answers$answer <- ordered(answers$answer)
time <- system.time(fit <- clmm(as.formula(arguments[2]), answers, threshold = arguments[3]))
numbers <- function(values) paste0("[", paste(sprintf("%.12g", values), collapse = ", "), "]")
fixed <- seq_along(coef(fit))
cat(
  '{"seconds": ', sum(time[1:2]),
  ', "log_likelihood": ', sprintf("%.12g", logLik(fit)),
  ', "coefficients": ', numbers(coef(fit)),
  # A variance of 0 leaves the second derivatives singular, and vcov() then refuses them.
  ', "covariance": ', numbers(MASS::ginv(fit$Hessian)[fixed, fixed]), "}\n",
  sep = ""
)
