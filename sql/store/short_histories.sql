-- One row: how many customers in the table `today` have under half of the purchases that they had
-- in the current run. Refunds seldom reverse that many.
select count(*) as customers
from today
join current_customers as stored using (customer_id)
where today.frequency > 0 and 2 * today.frequency < stored.frequency
