"""Where an API key may be sent."""

import ipaddress
from urllib.parse import urlsplit

from earmark.models.chat.profiles import Profile, shipped_profiles


def may_get_key(url: str, profile: Profile) -> bool:
    """Whether the server may have the profile's API key, although the user did not ask for that.

    A vendor's key goes only to this machine and to that vendor's hosts. Those include the hosts
    that a user adds to the vendor's profile.
    """
    if profile.names_its_key or _is_this_machine(url):
        return True
    owners = [
        vendor
        for vendor in shipped_profiles().values()
        if vendor.base_url and vendor.api_key_env == profile.api_key_env
    ]
    owners += [profile] if profile.base_url in {owner.base_url for owner in owners} else []
    return any(owner.is_vendor_of(url) for owner in owners)


def _is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified  # Servers often print 0.0.0.0.
