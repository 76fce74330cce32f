package dev.palfrey.core.phone;

import dev.palfrey.core.Capability;
import java.util.Locale;

/** The tools that a host can ask for. */
enum Tool {
    DEVICE_GEOLOCATION(Capability.LOCATION, false),
    READ_CONTACTS(Capability.CONTACTS, false),
    CREATE_CONTACT(Capability.CONTACTS, true),
    READ_CALENDAR(Capability.CALENDAR, false),
    CREATE_CALENDAR_EVENT(Capability.CALENDAR, true),
    SEND_SMS_MESSAGE(Capability.SMS_SEND, true),
    SEND_EMAIL(Capability.EMAIL, true),
    SEND_ALARM(Capability.ALARM, true),
    READ_BATTERY(Capability.BATTERY, false),
    SET_RINGER_MODE(Capability.RINGER, true),
    READ_SMS_MESSAGES(Capability.SMS_READ, false),
    READ_NOTIFICATIONS(Capability.NOTIFICATIONS, false);

    final Capability capability;
    /** Whether it does something, and so must not happen twice. */
    final boolean acts;

    Tool(Capability capability, boolean acts) {
        this.capability = capability;
        this.acts = acts;
    }

    /** Null if none has this name. */
    static Tool named(String name) {
        for (Tool tool : values()) {
            if (tool.name().toLowerCase(Locale.ROOT).replace('_', '-').equals(name)) return tool;
        }
        return null;
    }
}
