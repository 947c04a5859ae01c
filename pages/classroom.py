"""The teacher's page for the projector: the address, the class code and its QR code."""

from urllib.parse import urlsplit

import segno
import streamlit as st

from assess_core.server.addresses import is_loopback
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.session import visit
from pages._shared.shell import frame, serving

frame.enter()
here, owner = serving.addresses(), visit.own()
st.title("Join the class")
if not (here.access.class_code and owner.browser.is_owner):
    ui.say(
        "This page shows a teacher the class code. To see it, start Assess with --classroom, and "
        "open the address with the key that it prints."
    )
    ui.link("start", "Go to the start")
    st.stop()

own = urlsplit(st.context.url or "")  # a proxy's address is known only to the browser
proxied = [] if is_loopback(own.hostname or "localhost") else [f"{own.scheme}://{own.netloc}"]
offered = list(dict.fromkeys([*proxied, *here.on_network]))
choice = owner.unkept.setdefault("classroom", {})
address = widgets.chosen(choice, "address", offered)

picture, words = st.columns([2, 3], gap="large", vertical_alignment="center")
code = segno.make_qr(here.for_class(address))
picture.image(
    code.svg_inline(light="white", omitsize=True),
    width="stretch",
    alt="QR code that joins the class",
)
with words:
    ui.say("Scan the QR code, or go to")
    ui.say(address, "projected")
    ui.say("and type the class code")
    ui.say(here.access.class_code, "projected-code")
if is_loopback(urlsplit(address).hostname or ""):
    ui.say(
        "This address opens on this computer alone. Behind a proxy, open this page by the proxy's "
        "address.",
        "warning",
    )
if len(offered) > 1:
    help_text = "This computer has several. If students cannot connect, try another."
    widgets.select("Address", offered, choice, "address", help=help_text, width=320)
