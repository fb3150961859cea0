-- How far each region's slowest thread is behind the mean, in each run.
SELECT trial, name, region, threads, exclusive_mean AS mean, exclusive_max AS max,
    exclusive_max - exclusive_mean AS lost, exclusive_mean / exclusive_max AS balance
FROM regions JOIN trials USING (trial)
WHERE main = 1 AND unit = 's' AND repeats = 0 AND threads > 1 AND exclusive_max > 0
ORDER BY lost DESC, name, region
