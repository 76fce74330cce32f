package dev.palfrey.core;

import java.util.Locale;

/** What the owner switches on for one host. */
public enum Capability {
    LOCATION, CONTACTS, CALENDAR, SMS_SEND, EMAIL, ALARM, BATTERY, RINGER, SMS_READ, NOTIFICATIONS;

    /** As in {@code sms-send}. */
    public String wireName() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Null if none has this name. */
    public static Capability named(String wireName) {
        for (Capability capability : values()) {
            if (capability.wireName().equals(wireName)) return capability;
        }
        return null;
    }
}
