-- The tables stay as they are, so a store that cannot be written is still read without this step.
-- The new version also keeps older programs from a store whose trial files they cannot read.
UPDATE stint_trials SET format = CASE format WHEN 'google' THEN 'pprof' ELSE 'taudump' END
WHERE format IN ('google', 'pprof');
