-- Format 1 stored every option's value, so those that were given are those not at their default.
alter table runs add column given_options json;

update runs set given_options = (
    select coalesce(json_group_object(option, settings -> option), '{}')
    from unnest(json_keys(settings)) as options (option)
    where (settings -> option)::varchar not in ('null', 'false', '[]', '{}')
        and (settings -> option) is distinct from (
            '{
                "scale": "log", "missing": "exclude", "k_min": 1, "k_max": 10, "min_share": 0.02,
                "algorithm": "kmeans", "restarts": 10, "seed": 0, "refit": "auto"
            }' -> option
        )
);
