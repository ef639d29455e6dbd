-- Marks rows as totals or remarks.
update {{ part.relation }} set _aside = {{ Reason.FURNITURE | literal }} where rowid in (select unnest($rows))
