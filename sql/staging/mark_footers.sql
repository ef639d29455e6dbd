-- Marks rows as totals or remarks.
update {{ part.relation }} set _aside = {{ Reason.NOT_DATA | literal }} where rowid in (select unnest($rows))
