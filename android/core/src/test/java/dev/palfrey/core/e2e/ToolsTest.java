package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.Capability;
import dev.palfrey.core.Device;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.json.JSONObject;
import org.junit.Rule;
import org.junit.Test;

/** What an agent gets from each tool. */
public class ToolsTest {
    @Rule
    public final Rig rig = new Rig();
    private final Phone phone = rig.phone;

    @Test
    public void eachToolReachesTheDeviceAndAnswersInItsShape() throws Exception {
        Daemon daemon = rig.daemon();
        phone.link(daemon, Capability.values());
        phone.device.contacts.add(
                new Device.Contact("1", "Ann Lee", Arrays.asList("+1 202-555-0123"), Arrays.asList("a@x.example")));
        phone.device.contacts.add(new Device.Contact("2", "Bo", Arrays.asList("+1 202-555-0199"), Arrays.asList()));
        phone.device.plan("Holiday", "2027-04-20T00:00:00Z", "2027-04-21T00:00:00Z", true);
        String start = "2027-04-20T09:00:00+02:00", end = "2027-04-20T10:00:00+02:00";
        String script = String.join("; ",
                Daemon.tool("where", "device-geolocation"),
                Daemon.tool("named", "read-contacts", "query", "aNN"),
                Daemon.tool("numbered", "read-contacts", "query", "(202) 5550199"),
                Daemon.tool("contact", "create-contact", "name", "Zoë", "phone", "555"),
                Daemon.tool("calendar", "read-calendar", "startDate", start),
                Daemon.tool("event", "create-calendar-event", "title", "Tea", "startTime", start, "endTime", end),
                Daemon.tool("email", "send-email", "to", "a@x.example", "subject", "Hi"),
                Daemon.tool("alarm", "send-alarm", "title", "Up"),
                Daemon.tool("battery", "read-battery"),
                Daemon.tool("ringer", "set-ringer-mode", "mode", "vibrate"),
                Daemon.tool("silent", "set-ringer-mode", "mode", "silent"));
        String grants = "device-geolocation read-contacts create-contact read-calendar create-calendar-event "
                + "send-email send-alarm read-battery set-ringer-mode";
        JSONObject got = daemon.shell(script, grants.split(" ")).results();

        assertEquals(
                Arrays.asList("contact|Zoë|555|null", "event|Tea|2027-04-20T07:00:00Z|2027-04-20T08:00:00Z|null|null",
                        "email|a@x.example|null|null|Hi|null", "alarm|Up|null", "ringer|VIBRATE"),
                phone.device.acts);
        assertEquals("52.52 13.405 12.5 " + start + " android",
                fields(got.getJSONObject("where"), "latitude", "longitude", "accuracy", "timestamp", "via"));
        assertEquals("1 Ann Lee [\"+1 202-555-0123\"] [\"a@x.example\"]",
                fields(only(got, "named", "contacts"), "id", "name", "phones", "emails"));
        assertEquals("Bo", fields(only(got, "numbered", "contacts"), "name"));
        assertEquals("Holiday 2027-04-20 2027-04-21 true Home",
                fields(only(got, "calendar", "events"), "title", "startTime", "endTime", "allDay", "calendar"));
        assertEquals("contact of Zoë", fields(got.getJSONObject("contact"), "id"));
        assertEquals("event of Tea", fields(got.getJSONObject("event"), "id"));
        assertEquals("true", fields(got.getJSONObject("email"), "draft"));
        assertEquals("81 true", fields(got.getJSONObject("battery"), "level", "charging"));
        assertEquals("vibrate", fields(got.getJSONObject("ringer"), "mode"));
        assertTrue(got.getJSONObject("silent").getJSONObject("error").getString("message").contains("Do Not Disturb"));

        until("the phone to be let sleep", () -> !phone.awake.get(phone.awake.size() - 1));
        for (int at = 0; at < phone.awake.size(); at++) assertEquals(at % 2 == 0, phone.awake.get(at));
    }

    @Test
    public void anAllDayEventBelongsToTheOwnersDay() throws Exception {
        Daemon daemon = rig.daemon();
        phone.link(daemon, Capability.CALENDAR);
        phone.device.plan("Night", "2027-04-19T22:30:00Z", "2027-04-19T23:00:00Z", false);
        phone.device.plan("Reminder", "2027-04-19T22:15:00Z", "2027-04-19T22:15:00Z", false);
        phone.device.plan("Evening", "2027-04-19T21:00:00Z", "2027-04-19T22:00:00Z", false);
        phone.device.plan("Monday", "2027-04-19T00:00:00Z", "2027-04-20T00:00:00Z", true);
        phone.device.plan("Tuesday", "2027-04-20T00:00:00Z", "2027-04-21T00:00:00Z", true);
        // Tuesday's first hour in Berlin, which in UTC is on Monday.
        String read = Daemon.tool("hour", "read-calendar", "startDate", "2027-04-20T00:00:00+02:00", "endDate",
                "2027-04-20T01:00:00+02:00");
        assertEquals("Tuesday Reminder Night",
                each(daemon.shell(read, "read-calendar").results(), "hour", "events", "title"));
    }

    @Test
    public void aContactIsFoundWithOrWithoutItsCountryCode() throws Exception {
        Daemon daemon = rig.daemon();
        phone.link(daemon, Capability.CONTACTS);
        List<String> numbers = Arrays.asList("0151 2345 6789", "+49 151 23456789", "6789", "0151 2345 6780");
        for (String number : numbers) {
            phone.device.contacts.add(
                    new Device.Contact("" + numbers.indexOf(number), "Ann", Arrays.asList(number), Arrays.asList()));
        }
        String script = Daemon.tool("with", "read-contacts", "query", "+4915123456789") + "; "
                + Daemon.tool("without", "read-contacts", "query", "0151/23456789");
        JSONObject got = daemon.shell(script, "read-contacts").results();
        assertEquals("0 1", each(got, "with", "contacts", "id"));
        assertEquals("0 1", each(got, "without", "contacts", "id"));
    }

    @Test
    public void aLongListIsCutToTheLimitAndSaysSo() throws Exception {
        Daemon daemon = rig.daemonAtRelay();
        phone.link(daemon, Capability.CONTACTS);
        List<Device.Contact> many = new ArrayList<>();
        for (int id = 0; id < 6000; id++) {
            many.add(new Device.Contact("" + id, "Żółć 名前", Arrays.asList("555"), Arrays.asList()));
        }
        phone.device.contacts.addAll(many);
        // Three of them are more than the channel's window.
        String read = Daemon.tool("all", "read-contacts");
        JSONObject got =
                daemon.shell(String.join("; ", read, read, read), "read-contacts").results().getJSONObject("all");
        assertTrue(got.toString(), got.getBoolean("more"));
        assertEquals(256 << 10, Json.bytes(got), 1024);
    }

    private static JSONObject only(JSONObject results, String result, String list) {
        List<JSONObject> items = Json.objects(Json.child(results, result), list);
        assertEquals(results.toString(), 1, items.size());
        return items.get(0);
    }

    private static String each(JSONObject results, String result, String list, String field) {
        return Json.objects(Json.child(results, result), list).stream()
                .map(item -> item.optString(field))
                .collect(Collectors.joining(" "));
    }

    private static String fields(JSONObject object, String... names) {
        return Arrays.stream(names).map(object::optString).collect(Collectors.joining(" "));
    }
}
