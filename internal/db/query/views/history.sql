-- Each region's mean over threads, run by run.
SELECT region, started, trial, application, experiment, name, complete, ranks, unit,
    exclusive_mean AS exclusive, inclusive_mean AS inclusive
FROM regions JOIN trials USING (trial)
WHERE main = 1
ORDER BY region, started, trial
