package dev.palfrey.core.phone;

import dev.palfrey.core.Device;
import dev.palfrey.core.Platform;
import dev.palfrey.core.base.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.json.JSONObject;

/** Turns a request into a call of the device, and its outcome into an answer. It runs on a worker. */
public final class Tools {
    private static final int NAME_CHARS = 500, DESCRIPTION_CHARS = 8000;
    /** With fewer, the end of one number could be that of many. */
    private static final int WHOLE_NUMBER_DIGITS = 7;

    private final Platform platform;
    private final Recents recents;

    public Tools(Platform platform, Recents recents) {
        this.platform = platform;
        this.recents = recents;
    }

    JSONObject run(Tool tool, JSONObject arguments) {
        try {
            return call(tool, arguments, platform.device());
        } catch (Device.Failure failure) {
            return Answers.failed(failure.getMessage());
        } catch (SecurityException withdrawn) {
            return Answers.switchedOff();
        } catch (RuntimeException | Error cause) {
            // Android's messages can quote a number or a row, so only the type and the place are logged.
            Throwable bare = new Throwable(cause.getClass().getName());
            bare.setStackTrace(cause.getStackTrace());
            platform.log(tool + " failed.", bare);
            return tool.acts ? Answers.unknown() : Answers.failed("Android gave an error.");
        }
    }

    private JSONObject call(Tool tool, JSONObject given, Device device) throws Device.Failure {
        switch (tool) {
            case DEVICE_GEOLOCATION:
                Device.Location at = device.locate();
                return Answers.done("latitude", at.latitude, "longitude", at.longitude, "accuracy", at.accuracyMetres,
                        "timestamp", Words.time(at.at, platform.clock()));
            case READ_CONTACTS:
                return contacts(device.contacts(), Json.text(given, "query", ""));
            case CREATE_CONTACT:
                return Answers.done("id",
                        device.createContact(
                                text(given, "name"), Json.text(given, "phone"), Json.text(given, "email")));
            case READ_CALENDAR:
                return events(device, time(given, "startDate"), time(given, "endDate"));
            case CREATE_CALENDAR_EVENT:
                return Answers.done("id", device.createEvent(text(given, "title"), time(given, "startTime"),
                        time(given, "endTime"), Json.text(given, "location"), Json.text(given, "description")));
            case SEND_SMS_MESSAGE:
                return sms(device.sendSms(text(given, "to").trim(), text(given, "body")));
            case SEND_EMAIL:
                device.draftEmail(text(given, "to"), Json.text(given, "cc"), Json.text(given, "bcc"),
                        Json.text(given, "subject"), Json.text(given, "body"));
                return Answers.drafted();
            case SEND_ALARM:
                device.ringAlarm(text(given, "title"), Json.text(given, "description"));
                return Answers.done();
            case READ_BATTERY:
                Device.Battery battery = device.battery();
                return Answers.done("level", battery.level, "charging", battery.charging);
            case SET_RINGER_MODE:
                device.setRinger(mode(text(given, "mode")));
                return Answers.done("mode", text(given, "mode"));
            case READ_SMS_MESSAGES:
                return Answers.list("messages", recents.sms());
            case READ_NOTIFICATIONS:
                return Answers.list("notifications", recents.notifications());
            default:
                throw new AssertionError(tool);
        }
    }

    private static JSONObject sms(Device.SmsOutcome outcome) {
        if (outcome == Device.SmsOutcome.FAILED) return Answers.failed("The SMS was not sent.");
        return outcome == Device.SmsOutcome.SENT ? Answers.done() : Answers.unknown();
    }

    private static JSONObject contacts(List<Device.Contact> all, String query) {
        String wanted = query.trim().toLowerCase(Locale.ROOT);
        String digits = wanted.matches("[0-9 +()./-]+") ? digits(wanted) : "";
        List<JSONObject> found = new ArrayList<>();
        for (Device.Contact contact : all) {
            String name = Words.cut(contact.name, NAME_CHARS);
            boolean fits = name.toLowerCase(Locale.ROOT).contains(wanted);
            for (String email : contact.emails) fits |= email.toLowerCase(Locale.ROOT).contains(wanted);
            for (String phone : contact.phones) fits |= !digits.isEmpty() && hasDigits(digits(phone), digits);
            if (fits) {
                found.add(Json.object(
                        "id", contact.id, "name", name, "phones", contact.phones, "emails", contact.emails));
            }
        }
        return Answers.list("contacts", found);
    }

    private static String digits(String number) {
        return number.replaceAll("[^0-9]", "");
    }

    /** A sender's number has a country code, where a contact's often has a 0 or nothing, and the other way round. */
    private static boolean hasDigits(String number, String wanted) {
        if (number.contains(wanted)) return true;
        String one = number.replaceFirst("^0+", ""), other = wanted.replaceFirst("^0+", "");
        return Math.min(one.length(), other.length()) >= WHOLE_NUMBER_DIGITS
                && (one.endsWith(other) || other.endsWith(one));
    }

    private JSONObject events(Device device, Instant start, Instant end) throws Device.Failure {
        // An all-day event is kept at midnight in UTC, which can be most of a day from the owner's.
        Duration margin = Duration.ofDays(1);
        List<Device.Event> found = new ArrayList<>(device.events(start.minus(margin), end.plus(margin)));
        found.removeIf(event -> !overlaps(local(event, event.start), local(event, event.end), start, end));
        found.sort((one, other) -> local(one, one.start).compareTo(local(other, other.start)));
        List<JSONObject> events = new ArrayList<>();
        for (Device.Event event : found) {
            events.add(Json.object("id", event.id, "title", Words.cut(event.title, NAME_CHARS),
                    "startTime", when(event, event.start), "endTime", when(event, event.end), "allDay", event.allDay,
                    "location", Words.cut(event.location, NAME_CHARS),
                    "description", Words.cut(event.description, DESCRIPTION_CHARS),
                    "calendar", Words.cut(event.calendar, NAME_CHARS)));
        }
        return Answers.list("events", events);
    }

    private static boolean overlaps(Instant from, Instant to, Instant start, Instant end) {
        return from.isBefore(end) && (to.isAfter(start) || from.equals(start));
    }

    /** When one of the event's times comes for the owner. */
    private Instant local(Device.Event event, Instant instant) {
        return event.allDay ? day(instant).atStartOfDay(platform.clock().now().getZone()).toInstant() : instant;
    }

    private String when(Device.Event event, Instant instant) {
        return event.allDay ? day(instant).toString() : Words.time(instant, platform.clock());
    }

    private static LocalDate day(Instant utcMidnight) {
        return utcMidnight.atOffset(ZoneOffset.UTC).toLocalDate();
    }

    private static String text(JSONObject given, String name) throws Device.Failure {
        String text = Json.text(given, name);
        if (text == null) throw new Device.Failure("`" + name + "` is missing.");
        return text;
    }

    private static Instant time(JSONObject given, String name) throws Device.Failure {
        try {
            return OffsetDateTime.parse(text(given, name)).toInstant();
        } catch (DateTimeParseException malformed) {
            throw new Device.Failure("`" + name + "` is not a time.");
        }
    }

    private static Device.RingerMode mode(String name) throws Device.Failure {
        for (Device.RingerMode mode : Device.RingerMode.values()) {
            if (mode.name().equalsIgnoreCase(name)) return mode;
        }
        throw new Device.Failure("The ringer has no such mode.");
    }
}
