"""What is said of a campaign, alike on the terminal and on the page."""

import math
from collections.abc import Callable, Sequence
from datetime import date

from segmentry import sql
from segmentry.campaigns.campaign import Campaign
from segmentry.campaigns.lifts import FEWEST, Lift
from segmentry.profiles.wording import MISSING, capital, counted, listed, percent
from segmentry.reports.formats import MINUS, MoneyFormat

# Few campaigns raise spending by more than this share.
_PLAUSIBLE_LIFT = 0.1


def before_sending(campaign: Campaign) -> list[str]:
    """The least lift that the test can detect, and what would help if that is large."""
    if not campaign.held_out:
        return ["Nobody is held out, so this campaign's lift cannot be measured."]
    said = []
    least, expected = campaign.detectable_lift, campaign.expected_spending
    if min(campaign.held_out, campaign.contacted) < FEWEST:
        said.append(f"No lift can be detected: each group needs {FEWEST} customers, and many more.")
    elif least is None or not expected:
        said.append(
            "The least lift that this test could detect is unknown, since the run has no dated "
            "orders from which to expect these customers' spending."
        )
    else:
        money = MoneyFormat(campaign.currency)
        beside = "more than" if least > expected else f"{least / expected:.0%} of"
        said.append(
            f"The least lift that this test could detect is about {money(least)} a customer: "
            f"{beside} the {money(expected)} that they are expected to spend in "
            f"{counted(campaign.days, 'day')}."
        )
        if least > _PLAUSIBLE_LIFT * expected:
            said.append(_what_would_help(campaign, least, expected))
    if campaign.as_of and campaign.first_day < campaign.as_of:
        said.append(
            f"The day of sending, {campaign.first_day}, lies before the run's date. A hold-out "
            "only measures a campaign that is sent after it is drawn."
        )
    return said


def _what_would_help(campaign: Campaign, least: float, expected: float) -> str:
    customers, money = campaign.held_out + campaign.contacted, MoneyFormat(campaign.currency)
    share = campaign.held_out / customers
    halved = least * math.sqrt(4 * share * (1 - share))
    remedies = [f"--holdout 0.5 would bring it to {money(halved)}"] if halved < 0.9 * least else []
    # A tenth more is no aim for those who are expected to spend next to nothing.
    if _PLAUSIBLE_LIFT * expected < halved < expected:
        needed = customers * (halved / expected / _PLAUSIBLE_LIFT) ** 2
        remedies.append(
            f"to detect {percent(_PLAUSIBLE_LIFT)} with half held out takes about "
            f"{float(f'{needed:.2g}'):,.0f} such customers, so add segments or --days"
        )
    return (
        'A smaller lift will probably read "too small to tell". '
        f"{capital('; '.join(remedies or ['more customers or --days would help']))}."
    )


def overlap_warning(other: str, customers: int, examples: Sequence[str]) -> str:
    members = f"select customer_id from campaign_members where campaign = {sql.literal(other)}"
    return (
        f"{counted(customers, 'customer')} on this list, such as {listed(examples)}, "
        f'{"is" if customers == 1 else "are"} held out of "{other}", which runs on some of the '
        "same days. Its lift would be what it adds to this campaign. To keep them out, draw "
        f'with --where "customer_id not in ({members} and is_holdout)".'
    )


def too_early(campaign: Campaign, as_of: date | None) -> str:
    return (
        f'It is too early to judge "{campaign.campaign}": its last day is {campaign.last_day}, '
        f"and the orders end on {as_of}."
    )


def lift_sentence(campaign: Campaign, whole: Lift) -> str:
    name, money = f'"{campaign.campaign}"', MoneyFormat(campaign.currency)
    if whole.lift is None or whole.low is None or whole.high is None:
        return f"The lift of {name} is too small to tell: too few were held out, or too few bought."
    interval = between(whole.low, whole.high, money.change)
    if whole.verdict == "too small to tell":
        return (
            f"The lift of {name} is too small to tell from chance: with 95% confidence it is "
            f"{interval} a customer."
        )
    return (
        f"{name} {whole.verdict} by {money(abs(whole.lift))} a customer contacted (95% interval "
        f"{interval}), or {money(abs(whole.lift) * whole.contacted)} in all."
    )


def with_interval(
    value: float | None, low: float | None, high: float | None, show: Callable[[float], str]
) -> str:
    """`+4.10 (+1.20 to +7.00)`."""
    if value is None or low is None or high is None:
        return MISSING
    return f"{show(value) if value else 0} ({between(low, high, show)})"


def between(low: float, high: float, show: Callable[[float], str]) -> str:
    return f"{show(low) if low else 0} to {show(high) if high else 0}"


def points(share: float) -> str:
    """A difference between two shares, in percentage points."""
    return f"{100 * share:+.1f}".replace("-", MINUS)
