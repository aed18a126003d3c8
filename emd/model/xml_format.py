"""NetLogo 7's .nlogox. For simulating, it is turned into the sections of a .nlogo."""

import re
from dataclasses import dataclass
from typing import ClassVar
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from emd.errors import InputError, Place
from emd.model.changes import (
    WIDGET_HEIGHT,
    WIDGET_WIDTH,
    Changes,
    Widget,
    column_positions,
)
from emd.model.text_format import Nlogo, widget_lines, widget_text
from emd.model.tokens import Literal, Source, read_literals, write_literal
from emd.model.widgets import Button, Input, Monitor

_XML_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>'
_CDATA_END = "]]\ue000>"  # how NetLogo writes "]]>" inside CDATA
_LINK_SHAPE = "0.0\n-0.2 0 0.0 1.0\n0.0 1 1.0 0.0\n0.2 0 0.0 1.0\nlink direction\ntrue\n0\n"


@dataclass(frozen=True)
class Nlogox:
    suffix: ClassVar[str] = ".nlogox"

    text: str
    file: str

    def _root(self) -> Element:
        try:
            root = ElementTree.fromstring(self.text)
        except ElementTree.ParseError as error:
            problem = f"The XML is damaged ({str(error).partition(':')[0]}). Save it from NetLogo."
            raise InputError(problem, Place(self.file, error.position[0])) from None
        if root.find("code") is None or root.find("widgets") is None:
            raise InputError("This XML file is no NetLogo model.", Place(self.file))
        return root

    @property
    def code(self) -> Source:
        start = re.search(r"<code\b", self.text)
        line = self.text.count("\n", 0, start.start() if start else 0) + 1
        return Source(_text(self._root().find("code")), Place(self.file, line))

    def experiments(self) -> list[Element]:
        return self._root().findall("experiments/experiment")

    def as_nlogo(self) -> Nlogo:
        root = self._root()
        try:
            interface = "".join(self._as_text(widget) for widget in root.iterfind("widgets/*"))
        except KeyError, ValueError, IndexError:
            problem = "A widget is damaged. Open the model in NetLogo 7 and save it again."
            raise InputError(problem, Place(self.file)) from None
        turtles, links = (
            [shape.attrib["name"] for shape in root.iterfind(f"{kind}Shapes/shape")]
            for kind in ("turtle", "link")
        )
        sections = [
            interface,
            "",
            "\n".join(f"{name}\ntrue\n0\n" for name in turtles),
            "NetLogo 3D 6.4.0\n" if root.find("widgets/view3d") is not None else "NetLogo 6.4.0\n",
            "",
            "" if root.find("systemDynamics/*") is None else "only NetLogo 7 can read this\n",
            "",
            "",
            "\n".join(f"{name}\n{_LINK_SHAPE}" for name in links),
            "0\n",
            "",
        ]
        return Nlogo((self.code.text, *(f"\n{section}" for section in sections)), Place(self.file))

    def _as_text(self, widget: Element) -> str:
        given = widget.attrib
        label = " ".join(given.get("display", "").split()) or "NIL"
        if widget.tag == "view":
            wraps = [int(given[f"wrappingAllowed{axis}"] == "true") for axis in "XY"]
            edges = [given[f"{end}P{axis}cor"] for axis in "xy" for end in ("min", "max")]
            fields = -1, -1, given["patchSize"], 1, 10, 1, 1, 1, 0, *wraps, 1, *edges
            return widget_lines("GRAPHICS-WINDOW", *fields, 1, 1, 1, "ticks", 30.0)
        if widget.tag == "plot":
            ranges = [given[f"{axis}{end}"] for axis in "xy" for end in ("Min", "Max")]
            pens = [
                f"{write_literal(pen.attrib['display'])} {pen.get('interval', 1)}"
                f" {pen.get('mode', 0)} 0 true {_plot_code(pen)}"
                for pen in widget.iterfind("pen")
            ]
            grows = given.get("autoPlotY", "true")
            fields = given.get("display") or "NIL", "NIL", "NIL", *ranges, grows, "false"
            return widget_lines("PLOT", *fields, _plot_code(widget), "PENS", *pens)
        if widget.tag == "button":
            is_forever, runner = given.get("forever") == "true", given.get("kind", "observer")
            return widget_text(Button(label, _text(widget), is_forever, runner))
        if widget.tag == "monitor":
            return widget_text(Monitor(label, _text(widget)))
        return widget_text(self._input(widget)) if given.get("variable") else ""

    def _input(self, widget: Element) -> Input:
        name = widget.attrib["variable"]
        if widget.tag == "chooser":
            choices = tuple(map(self._choice, widget.iterfind("choice")))
            return Input(name, choices[int(widget.attrib["current"])], choices)
        if widget.tag == "switch":
            return Input(name, widget.attrib["on"] == "true")
        if widget.tag == "slider":
            return Input(name, float(widget.attrib["default"]))
        if widget.attrib["type"] in ("number", "color"):
            return Input(name, float(_text(widget)), is_number_box=True)
        return Input(name, _text(widget))

    def _choice(self, choice: Element) -> Literal:
        if choice.attrib["type"] == "string":
            return choice.attrib["value"]
        return read_literals(choice.get("value", _text(choice)), Place(self.file))[0]

    def changed(self, changes: Changes) -> str:
        root = self._root()
        code, widgets = root.find("code"), root.find("widgets")
        assert code is not None and widgets is not None
        code.text = changes.code
        for button in widgets.iterfind("button"):
            if new := changes.buttons.get(_text(button).strip().lower()):
                button.set("display", button.get("display") or _text(button))
                button.text = new
        edges = [int(each.get("x", 0)) + int(each.get("width", 0)) for each in widgets]
        places = column_positions(edges, len(changes.added))
        for widget, (x, y) in zip(changes.added, places, strict=True):
            element = _element(widget)
            frame = {"x": x, "y": y, "width": WIDGET_WIDTH, "height": WIDGET_HEIGHT}
            element.attrib.update({name: str(number) for name, number in frame.items()})
            widgets.append(element)
        return f"{_XML_DECLARATION}\n{ElementTree.tostring(root, encoding='unicode')}\n"


def _text(element: Element | None) -> str:
    return "" if element is None else (element.text or "").replace(_CDATA_END, "]]>")


def _plot_code(owner: Element) -> str:
    return " ".join(write_literal(_text(owner.find(when))) for when in ("setup", "update"))


def _element(widget: Widget) -> Element:
    """Of choosers, only those of texts."""
    if isinstance(widget, Button):
        forever = write_literal(widget.is_forever)
        element = Element("button", display=widget.label, forever=forever, kind="Observer")
        element.set("disableUntilTicks", "false")
        element.text = widget.code
    elif isinstance(widget, Monitor):
        element = Element("monitor", display=widget.label, precision="17", fontSize="11")
        element.text = widget.code
    elif widget.choices:
        current = str(widget.choices.index(widget.value))
        element = Element("chooser", variable=widget.name, display=widget.name, current=current)
        for choice in widget.choices:
            SubElement(element, "choice", type="string", value=str(choice))
    elif isinstance(widget.value, bool):
        on = write_literal(widget.value)
        element = Element("switch", variable=widget.name, display=widget.name, on=on)
    else:
        kind = "string" if isinstance(widget.value, str) else "number"
        element = Element("input", variable=widget.name, type=kind, multiline="false")
        element.text = str(widget.value)
    return element
