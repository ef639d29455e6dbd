"""The options of `segmentry campaign`, checked."""

import datetime
import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from segmentry.campaigns.campaign import Campaign
from segmentry.errors import InputError
from segmentry.settings.config_file import as_tuple

HOLDOUT, DAYS = 0.1, 30


def _share(value: object) -> object:
    percent = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%\s*", str(value))
    return float(percent[1]) / 100 if percent else value


def _words(value: object) -> object:
    return [str(word) for word in as_tuple(value)]


class CampaignOptions(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    name: Annotated[
        str,
        BeforeValidator(lambda name: " ".join(name.split())),
        Field(min_length=1, max_length=100),
    ]
    segment: Annotated[tuple[str, ...], BeforeValidator(_words)] = ()
    where: str | None = None
    holdout: Annotated[float, BeforeValidator(_share), Field(ge=0, lt=1)] = HOLDOUT
    date: datetime.date = Field(default_factory=datetime.date.today, le=datetime.date(2999, 1, 1))
    days: Annotated[int, Field(ge=1, le=3650)] = DAYS
    layout: Annotated[
        Literal["klaviyo", "mailchimp", "meta", "google"] | None, BeforeValidator(str.lower)
    ] = None

    @classmethod
    def parse(cls, **options: object) -> Self:
        """None means that an option was not given."""
        try:
            return cls.model_validate({k: v for k, v in options.items() if v not in (None, [], ())})
        except ValidationError as error:
            first = error.errors()[0]
            option = "The name" if first["loc"] == ("name",) else f"--{first['loc'][0]}"
            hint = " Write a share as 0.1 or 10%." if option == "--holdout" else ""
            raise InputError(f"{option} {first['input']}: {first['msg']}.{hint}") from None

    @property
    def segments(self) -> str | None:
        return "; ".join(sorted(self.segment)) or None

    def refuse_redraw(self, stored: Campaign) -> None:
        """A stored campaign's list may be written again, but not with other groups or days."""
        pairs = {
            "segment": (self.segments, stored.segments),
            "where": (self.where, stored.condition),
            "holdout": (self.holdout, stored.holdout_share),
            "date": (self.date, stored.first_day),
            "days": (self.days, stored.days),
        }
        for option, (given, kept) in pairs.items():
            if option in self.model_fields_set and given != kept:
                was = f"--{option} {kept}" if kept is not None else f"no --{option}"
                raise InputError(
                    f'"{stored.campaign}" was drawn with {was}, and a name is never redrawn. '
                    f"Leave out --{option} to write its list again, or choose another name."
                )
