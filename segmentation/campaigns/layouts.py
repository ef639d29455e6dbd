"""The columns that each marketing platform takes in an uploaded list."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256

from segmentry.campaigns.contacts import Contacts, Texts

Columns = dict[str, Texts]


@dataclass(frozen=True)
class ListLayout:
    columns: Callable[[Contacts, Texts], Columns]
    """From the contacts and their segments' names. A column with no value is then left out."""
    takes_phones: bool
    """Whether a phone number alone reaches a customer."""

    def addresses(self, contacts: Contacts) -> Texts:
        """What the platform would know each customer by, or None if it cannot reach them."""
        if not self.takes_phones:
            return contacts.emails
        return [e or p for e, p in zip(contacts.emails, contacts.phones, strict=True)]


def _klaviyo(contacts: Contacts, segments: Texts) -> Columns:
    """help.klaviyo.com/hc/en-us/articles/115005078967: the address first, then any properties."""
    return {
        "Email": contacts.emails,
        "Phone Number": contacts.phones,
        "First Name": contacts.first_names,
        "Last Name": contacts.last_names,
        "Segment": segments,
    }


def _mailchimp(contacts: Contacts, segments: Texts) -> Columns:
    """mailchimp.com/help/format-guidelines-for-your-import-file: only the address is required."""
    return {
        "Email Address": contacts.emails,
        "First Name": contacts.first_names,
        "Last Name": contacts.last_names,
        "Phone Number": contacts.phones,
        "Segment": segments,
    }


def _meta(contacts: Contacts, _segments: Texts) -> Columns:
    """developers.facebook.com/docs/marketing-api/custom-audience-api: everything is hashed."""
    places = zip(contacts.postcodes, contacts.countries, strict=True)
    postcodes = [code and (code[:5] if country == "US" else code) for code, country in places]
    return {
        "email": _hashed(contacts.emails, str),
        "phone": _hashed(contacts.phones, lambda phone: phone.removeprefix("+")),
        "fn": _hashed(contacts.first_names, _letters),
        "ln": _hashed(contacts.last_names, _letters),
        "zip": _hashed(postcodes, lambda code: "".join(code.lower().split())),
        "country": _hashed(contacts.countries, str.lower),
    }


def _google(contacts: Contacts, _segments: Texts) -> Columns:
    """support.google.com/google-ads/answer/7659867: a postal address is four columns or none."""
    postal = {
        "First Name": _hashed(contacts.first_names, str.lower),
        "Last Name": _hashed(contacts.last_names, str.lower),
        "Country": contacts.countries,
        "Zip": contacts.postcodes,
    }
    return {
        "Email": _hashed(contacts.emails, _gmail_mailbox),
        "Phone": _hashed(contacts.phones, str),
        **(postal if all(map(any, postal.values())) else {}),
    }


def _hashed(values: Texts, normalise: Callable[[str], str]) -> Texts:
    plain = (value and normalise(value) for value in values)
    return [sha256(text.encode()).hexdigest() if text else None for text in plain]


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))


def _gmail_mailbox(email: str) -> str:
    """Gmail ignores dots, and whatever follows a plus sign. Other hosts do not."""
    mailbox, _, host = email.partition("@")
    if host in ("gmail.com", "googlemail.com"):
        mailbox = re.sub(r"\.|\+.*", "", mailbox)
    return f"{mailbox}@{host}"


LAYOUTS = {
    "klaviyo": ListLayout(_klaviyo, takes_phones=True),
    "mailchimp": ListLayout(_mailchimp, takes_phones=False),
    "meta": ListLayout(_meta, takes_phones=True),
    "google": ListLayout(_google, takes_phones=True),
}
