# Reads DIRECTORY/draws.csv, and writes what the posterior package makes of it.
directory <- commandArgs(trailingOnly = TRUE)[1]
draws <- posterior::as_draws_df(read.csv(file.path(directory, "draws.csv"), check.names = FALSE))
summary <- as.data.frame(posterior::summarise_draws(draws, "mean", "sd", "rhat", "ess_bulk", "ess_tail"))
summary$variable <- NULL
summary[] <- lapply(summary, as.numeric)
summary$chains <- posterior::nchains(draws)
write.csv(summary, file.path(directory, "summary.csv"), row.names = FALSE)
