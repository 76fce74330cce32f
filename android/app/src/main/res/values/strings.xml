<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="name">Palfrey</string>
    <string name="pair">Pair with a host</string>
    <string name="channel_link">Connection</string>
    <string name="channel_notices">Runs and questions</string>
    <string name="channel_drafts">Email drafts</string>
    <string name="channel_alarms">Alarms</string>
    <string name="connecting">Connecting</string>
    <string name="connected">Connected</string>
    <string name="connected_to_some">Connected to %1$d of %2$d hosts</string>
    <string name="confirm">Confirm</string>
    <string name="abort">Abort</string>
    <string name="stop">Stop</string>
    <string name="draft">Email draft to %1$s</string>
    <string name="saved">Saved to Downloads</string>
    <string name="no_app">No app on this phone can open that.</string>
    <string name="not_allowed">Not allowed. You can change that in Android\'s settings for Palfrey.</string>
</resources>
