-- The last rows of a text file or sheet, from the end.
select rowid, {% for field in fields %}coalesce(trim({{ field }}), ''), {% endfor %}

from {{ part.relation }}
where _aside is null and rowid >= (select max(rowid) from {{ part.relation }} where _aside is null) - 1000
order by rowid desc
limit {{ count }}
