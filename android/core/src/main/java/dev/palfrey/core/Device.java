package dev.palfrey.core;

import java.time.Instant;
import java.util.List;

/**
 * The phone's own abilities. Each tool is called on a worker thread, several at once, and blocks until it knows the
 * outcome. An argument that the agent left out is null. If a tool that acts throws anything but a {@link Failure} or a
 * {@link SecurityException}, the host is told that it may have happened.
 */
public interface Device {
    /** Whether Android permits it now. It must be quick. */
    boolean isGranted(Capability capability);

    Location locate() throws Failure;

    /** All of them. The core applies the query and the size limit. */
    List<Contact> contacts() throws Failure;

    /** Returns the new contact's id. */
    String createContact(String name, String phone, String email) throws Failure;

    /** Every occurrence whose stored times overlap the range. The core matches all-day ones to the owner's days. */
    List<Event> events(Instant start, Instant end) throws Failure;

    /** Returns the new event's id. */
    String createEvent(String title, Instant start, Instant end, String location, String description) throws Failure;

    SmsOutcome sendSms(String to, String body) throws Failure;

    /** {@code to}, {@code cc} and {@code bcc} are addresses with commas between. */
    void draftEmail(String to, String cc, String bcc, String subject, String body) throws Failure;

    void ringAlarm(String title, String description) throws Failure;

    Battery battery() throws Failure;

    void setRinger(RingerMode mode) throws Failure;

    enum SmsOutcome {
        /** The system says that every part was sent. */
        SENT,
        /** It says that no part left the phone. */
        FAILED,
        /** It said nothing in time, only some parts went, or a part failed after it may have left. */
        UNKNOWN
    }

    enum RingerMode { NORMAL, VIBRATE, SILENT }

    /** It certainly did not happen. The agent reads the message. */
    final class Failure extends Exception {
        private static final long serialVersionUID = 1;

        public Failure(String message) {
            super(message);
        }
    }

    final class Location {
        public final double latitude, longitude, accuracyMetres;
        public final Instant at;

        public Location(double latitude, double longitude, double accuracyMetres, Instant at) {
            this.latitude = latitude;
            this.longitude = longitude;
            this.accuracyMetres = accuracyMetres;
            this.at = at;
        }
    }

    final class Contact {
        public final String id, name;
        public final List<String> phones, emails;

        public Contact(String id, String name, List<String> phones, List<String> emails) {
            this.id = id;
            this.name = name;
            this.phones = phones;
            this.emails = emails;
        }
    }

    /** An all-day event starts and ends at midnight in UTC, as Android keeps it. Any text can be null. */
    final class Event {
        public final String id, title, location, description, calendar;
        public final Instant start, end;
        public final boolean allDay;

        public Event(String id, String title, Instant start, Instant end, boolean allDay, String location,
                String description, String calendar) {
            this.id = id;
            this.title = title;
            this.start = start;
            this.end = end;
            this.allDay = allDay;
            this.location = location;
            this.description = description;
            this.calendar = calendar;
        }
    }

    final class Battery {
        /** From 0 to 100. */
        public final int level;
        public final boolean charging;

        public Battery(int level, boolean charging) {
            this.level = level;
            this.charging = charging;
        }
    }
}
