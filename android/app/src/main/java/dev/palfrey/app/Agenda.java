package dev.palfrey.app;

import android.content.ContentResolver;
import android.content.ContentValues;
import android.database.Cursor;
import android.net.Uri;
import android.provider.CalendarContract.Calendars;
import android.provider.CalendarContract.Events;
import android.provider.CalendarContract.Instances;
import dev.palfrey.core.Device;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;

/** Reads and adds events, in the calendars that the owner has visible. */
final class Agenda {
    private Agenda() {}

    static List<Device.Event> read(ContentResolver resolver, Instant start, Instant end) throws Device.Failure {
        String[] columns = {Instances.EVENT_ID, Instances.TITLE, Instances.BEGIN, Instances.END, Instances.ALL_DAY,
            Instances.EVENT_LOCATION, Instances.DESCRIPTION, Instances.CALENDAR_DISPLAY_NAME, Instances.STATUS};
        List<Device.Event> events = new ArrayList<>();
        try (Cursor rows = Instances.query(resolver, columns, start.toEpochMilli(), end.toEpochMilli())) {
            if (rows == null) throw new Device.Failure("The phone's calendar can't be read.");
            while (rows.moveToNext()) {
                if (rows.getInt(8) == Events.STATUS_CANCELED) continue;
                events.add(new Device.Event(rows.getString(0), rows.getString(1), Instant.ofEpochMilli(rows.getLong(2)),
                        Instant.ofEpochMilli(rows.getLong(3)), rows.getInt(4) != 0, rows.getString(5), rows.getString(6),
                        rows.getString(7)));
            }
        }
        return events;
    }

    static String create(ContentResolver resolver, String title, Instant start, Instant end, String location,
            String description) throws Device.Failure {
        ContentValues values = new ContentValues();
        values.put(Events.CALENDAR_ID, writableCalendar(resolver));
        values.put(Events.TITLE, title);
        values.put(Events.DTSTART, start.toEpochMilli());
        values.put(Events.DTEND, end.toEpochMilli());
        values.put(Events.EVENT_TIMEZONE, TimeZone.getDefault().getID());
        values.put(Events.EVENT_LOCATION, location);
        values.put(Events.DESCRIPTION, description);
        Uri event = resolver.insert(Events.CONTENT_URI, values);
        // Null can also mean that the provider died after it had written.
        if (event == null) throw new IllegalStateException("The calendar provider did not say that it added the event");
        return event.getLastPathSegment();
    }

    /** The first primary calendar, or else the first of any. */
    private static long writableCalendar(ContentResolver resolver) throws Device.Failure {
        String writable = Calendars.VISIBLE + " = 1 AND " + Calendars.CALENDAR_ACCESS_LEVEL + " >= "
                + Calendars.CAL_ACCESS_CONTRIBUTOR;
        String[] columns = {Calendars._ID, Calendars.IS_PRIMARY};
        try (Cursor rows = resolver.query(Calendars.CONTENT_URI, columns, writable, null, Calendars._ID)) {
            if (rows == null || !rows.moveToFirst()) throw new Device.Failure("The phone has no calendar that takes new events.");
            long first = rows.getLong(0);
            do {
                if (rows.getInt(1) == 1) return rows.getLong(0);
            } while (rows.moveToNext());
            return first;
        }
    }
}
