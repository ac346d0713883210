"""Events for ParaView's test player, in a user's terms."""

from xml.sax.saxutils import quoteattr

WINDOW = "pqClientMainWindow"
PROPERTIES = f"{WINDOW}/propertiesDock/propertiesPanel"
PROXY = (
    f"{PROPERTIES}/scrollArea/qt_scrollarea_viewport/scrollAreaWidgetContents"
    "/PropertiesFrame/ProxyPanel"
)
PANEL = f"{WINDOW}/SluicePanel/Scroller/qt_scrollarea_viewport/Page"
SEEDS = "Source/ProxySelectionWidget/frame/ChosenProxyWidget"


def event(widget, command, arguments=""):
    return f'<pqevent object="{widget}" command="{command}" arguments={quoteattr(str(arguments))}/>'


def check(widget, value, aspect="text"):
    return f'<pqcheck object="{widget}" property="{aspect}" arguments={quoteattr(str(value))}/>'


APPLY = event(f"{PROPERTIES}/Accept", "activate")
ADVANCED = event(f"{PROPERTIES}/SearchBox/AdvancedButton", "set_boolean", "true")
# Our widgets ask the server once it has been at rest for a moment.
SETTLE = event(WINDOW, "pause", 600)
NO_MESSAGES = check(f"{WINDOW}/outputWidgetDock", "false", "visible")

NEXT_FRAME = event(f"{WINDOW}/VCRToolbar/actionVCRNextFrame", "activate")
PREVIOUS_FRAME = event(f"{WINDOW}/VCRToolbar/actionVCRPreviousFrame", "activate")


def choose(menu, action):
    bar = f"{WINDOW}/menubar"
    return event(bar, "activate", menu.partition("/")[0]) + event(
        f"{bar}/{menu}", "activate", action
    )


def add(name):
    return choose("menuFilters/Sluice", name)


def select(row):
    return event(f"{WINDOW}/pipelineBrowserDock/pipelineBrowser", "currentChanged", f"{row}|0")


def toggle_visibility(row):
    browser = f"{WINDOW}/pipelineBrowserDock/pipelineBrowser"
    return "".join(
        event(browser, command, f"1,{held},0,10,10,{row.replace('/', ':0/')[2:]}:1")
        for command, held in (("mousePress", 1), ("mouseRelease", 0))
    )


def show_as(kind):
    return event(
        f"{WINDOW}/representationToolbar/displayRepresentation/comboBox", "activated", kind
    )


def enter(widget, text):
    return event(f"{PROXY}/{widget}", "set_string", text)


def pick(widget, text):
    return event(f"{PROXY}/{widget}", "activated", text)


def tick(widget, on=True):
    return event(f"{PROXY}/{widget}", "set_boolean", str(on).lower())


def open_(path, among_readers=False):
    dialog = f"{WINDOW}/pqSelectReaderDialog"
    events = choose("menu_File", "actionFileOpen")
    events += event(f"{WINDOW}/FileOpenDialog", "filesSelected", path)
    if among_readers:
        events += event(f"{dialog}/listWidget", "keyEvent", "6,83,0,Sluice,0,1")
        events += event(f"{dialog}/okButton", "activate")
    return events


def save_data(path):
    return (
        choose("menu_File", "actionFileSaveData")
        + event(f"{WINDOW}/FileSaveDialog", "filesSelected", path)
        + event(f"{WINDOW}/WriterSettingsDialog/widget/OKButton", "activate")
    )


def save_state(path):
    dialog = f"{WINDOW}/FileSaveServerStateDialog"
    return choose("menu_File", "actionFileSaveServerState") + event(dialog, "filesSelected", path)
