package dev.palfrey.core.support;

import dev.palfrey.core.Capability;
import dev.palfrey.core.Device;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** The one part that is not real. It keeps a list of what it was made to do. */
public final class FakeDevice implements Device {
    public interface Hook {
        void run() throws Exception;
    }

    public final List<String> acts = new CopyOnWriteArrayList<>();
    public final Set<Capability> granted = Collections.synchronizedSet(EnumSet.allOf(Capability.class));
    public final List<Contact> contacts = new CopyOnWriteArrayList<>();
    public final List<Event> events = new CopyOnWriteArrayList<>();
    public volatile SmsOutcome smsOutcome = SmsOutcome.SENT;
    /** Runs after each act, and before the core hears of its outcome. */
    public volatile Hook afterAct = () -> {};
    public volatile Runnable onGrantCheck = () -> {};

    private void act(Object... words) {
        acts.add(Arrays.stream(words).map(String::valueOf).collect(Collectors.joining("|")));
        try {
            afterAct.run();
        } catch (Exception cause) {
            throw new IllegalStateException(cause);
        }
    }

    @Override
    public boolean isGranted(Capability capability) {
        onGrantCheck.run();
        return granted.contains(capability);
    }

    @Override
    public Location locate() {
        return new Location(52.52, 13.405, 12.5, Instant.parse("2027-04-20T07:00:00Z"));
    }

    @Override
    public List<Contact> contacts() {
        return contacts;
    }

    @Override
    public String createContact(String name, String phone, String email) {
        act("contact", name, phone, email);
        return "contact of " + name;
    }

    @Override
    public List<Event> events(Instant start, Instant end) {
        return events.stream()
                .filter(event -> event.start.isBefore(end) && event.end.isAfter(start))
                .collect(Collectors.toList());
    }

    public void plan(String title, String start, String end, boolean allDay) {
        events.add(new Event(
                "e" + events.size(), title, Instant.parse(start), Instant.parse(end), allDay, null, null, "Home"));
    }

    @Override
    public String createEvent(String title, Instant start, Instant end, String location, String description) {
        act("event", title, start, end, location, description);
        return "event of " + title;
    }

    @Override
    public SmsOutcome sendSms(String to, String body) {
        act("sms", to, body);
        return smsOutcome;
    }

    @Override
    public void draftEmail(String to, String cc, String bcc, String subject, String body) {
        act("email", to, cc, bcc, subject, body);
    }

    @Override
    public void ringAlarm(String title, String description) {
        act("alarm", title, description);
    }

    @Override
    public Battery battery() {
        return new Battery(81, true);
    }

    @Override
    public void setRinger(RingerMode mode) throws Failure {
        if (mode == RingerMode.SILENT) throw new Failure("Do Not Disturb is out of reach.");
        act("ringer", mode);
    }
}
