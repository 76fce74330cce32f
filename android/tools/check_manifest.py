"""Checks what the built manifest opens to other apps. Usage: aapt2 dump xmltree ... | check_manifest.py"""

import re
import sys
from xml.etree.ElementTree import Element, SubElement

COMPONENTS = ("activity", "activity-alias", "service", "receiver", "provider")
# Each with the permission that a caller must hold.
EXPORTED = {".MainActivity": None, ".SmsReceiver": "android.permission.BROADCAST_SMS"}
CONNECTED_DEVICE = 0x10
# Without any one of these, Android 14 throws when a service of that type goes to the foreground.
SERVICE_PERMISSIONS = ("FOREGROUND_SERVICE", "FOREGROUND_SERVICE_CONNECTED_DEVICE", "CHANGE_NETWORK_STATE")


def read(dump: str) -> Element:
    root = Element("dump")
    ancestors = [(-1, root)]
    for line in dump.splitlines():
        if element := re.match(r"( *)E: (\S+)", line):
            depth = len(element[1])
            while ancestors[-1][0] >= depth:
                ancestors.pop()
            ancestors.append((depth, SubElement(ancestors[-1][1], element[2])))
        elif attribute := re.match(r' *A: (?:\S*?/android:)?(\w+)(?:\(0x\w+\))?="?([^" ]*)', line):
            ancestors[-1][1].set(attribute[1], attribute[2])
    return root


def faults(root: Element) -> list[str]:
    application = root.find("manifest/application")
    if application is None:
        return ["The dump shows no application."]
    components = {it.attrib["name"]: it for it in application if it.tag in COMPONENTS}
    exported = {name: it.get("permission") for name, it in components.items() if it.get("exported") != "false"}
    permissions = {it.get("name") for it in root.iter("uses-permission")}
    types = [int(it.attrib["foregroundServiceType"], 0) for it in application if "foregroundServiceType" in it.attrib]
    listener = components.get(".NotificationListener", Element("service"))
    rules = {
        f"The exported components and their permissions are {exported}, not {EXPORTED}.": exported == EXPORTED,
        "Backups are not off.": application.get("allowBackup") == "false",
        "No rules stop a transfer to another phone.": "dataExtractionRules" in application.attrib,
        "There is no <queries>, so other apps would be invisible.": root.find("manifest/queries") is not None,
        "There must be one foreground service, of the type connectedDevice.": types == [CONNECTED_DEVICE],
        "Android would not bind the notification listener.": listener.get("permission")
        == "android.permission.BIND_NOTIFICATION_LISTENER_SERVICE",
    }
    rules |= {f"The service needs {name}.": f"android.permission.{name}" in permissions for name in SERVICE_PERMISSIONS}
    return [fault for fault, holds in rules.items() if not holds]


if __name__ == "__main__":
    sys.exit("\n".join(faults(read(sys.stdin.read()))) or None)
