package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.Capability;
import dev.palfrey.core.phone.Outbox;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.json.JSONObject;
import org.junit.Rule;
import org.junit.Test;

/** SMS and notifications, on their way to tasks and to the read tools. */
public class EventsTest {
    @Rule
    public final Rig rig = new Rig();
    private final Phone phone = rig.phone;

    /** Each word of the form {@code word-N} in the text, in order. */
    static List<String> marks(String text) {
        List<String> marks = new ArrayList<>();
        for (Matcher found = Pattern.compile("word-(\\d+)").matcher(text); found.find(); ) marks.add(found.group(1));
        return marks;
    }

    @Test
    public void eventsWaitOnDiskWhileTheHostIsDownAndArriveOnce() throws Exception {
        Daemon daemon = rig.daemonAtRelay();
        String host = phone.link(daemon, Capability.SMS_READ), task = daemon.listen("--on-sms");
        daemon.kill();
        phone.sms("555", "word-1");
        phone.restart();
        phone.sms("555", "word-2");
        byte[] unacknowledged = phone.disk.get(host + ".outbox");
        daemon.start();
        daemon.heard(task, "word-2");

        // As if the host's acknowledgement had been lost.
        phone.crash();
        phone.disk.put(host + ".outbox", unacknowledged);
        phone.boot();
        phone.sms("555", "word-3");
        assertEquals(Arrays.asList("1", "2", "3"), marks(daemon.heard(task, "word-3")));
        until("the outbox to be empty", () -> marks(phone.stored(host + ".outbox")).isEmpty());
    }

    @Test
    public void aFloodOfNotificationsIsCountedAndPushesOutNoSms() throws Exception {
        Daemon daemon = rig.daemon();
        phone.link(daemon, Capability.SMS_READ, Capability.NOTIFICATIONS);
        String texts = daemon.listen("--on-sms"), other = daemon.listen("--on-notification", "org.example.other");
        daemon.kill();
        phone.goesBy(null);
        phone.sms("555", "word-1");
        for (int post = 1; post < Outbox.MOST_EVENTS + 7; post++) {
            phone.notification("key", "org.example.chat", "Post " + post);
        }
        daemon.start();
        phone.core.wake();
        assertEquals(Arrays.asList("1"), marks(daemon.heard(texts, "word-1")));
        JSONObject drop =
                until("the drop", () -> daemon.cli("task", "history", other).getJSONArray("items").optJSONObject(0));
        assertEquals(drop.toString(), 7, drop.optInt("count"));
    }

    @Test
    public void anUnchangedNotificationAndPalfreysOwnNeverCount() throws Exception {
        Daemon daemon = rig.daemon();
        phone.link(daemon, Capability.NOTIFICATIONS);
        String task = daemon.listen("--on-notification");
        phone.notification("a", "org.example.chat", "word-1");
        phone.restart();
        phone.notification("a", "org.example.chat", "word-1");
        phone.notification("b", Phone.PACKAGE, "word-9");
        phone.notification("a", "org.example.chat", "word-2");
        phone.core.notificationRemoved("a");
        phone.notification("a", "org.example.chat", "word-2");
        phone.notification("c", "org.example.chat", "word-3");
        assertEquals(Arrays.asList("1", "2", "2", "3"), marks(daemon.heard(task, "word-3")));
    }

    @Test
    public void aHostGetsEventsOnlyWhileItIsLinkedAndItsOwnSwitchIsOn() throws Exception {
        Daemon first = rig.daemon(), second = rig.daemon();
        String one = phone.link(first, Capability.SMS_READ), two = phone.link(second);
        String firstTask = first.listen("--on-sms"), secondTask = second.listen("--on-sms");
        phone.sms("555", "word-1");
        Phone.done(phone.core.lend(two, Capability.SMS_READ, true));
        phone.sms("555", "word-2");
        assertEquals(Arrays.asList("1", "2"), marks(first.heard(firstTask, "word-2")));
        assertEquals(Arrays.asList("2"), marks(second.heard(secondTask, "word-2")));

        first.cli("clients", "link");
        until("the phone to hear of that", () -> phone.stored(one + ".lending").contains("\"linked\":false"));
        phone.sms("555", "word-3");
        assertEquals(Collections.emptyList(), marks(phone.stored(one + ".outbox")));
    }

    @Test
    public void aHostReadsNothingFromBeforeItsOwnSwitchWentOn() throws Exception {
        Daemon first = rig.daemon(), second = rig.daemon();
        phone.link(first, Capability.SMS_READ);
        phone.sms("555", "word-1");
        String two = phone.link(second, Capability.SMS_READ);
        phone.sms("555", "word-2");
        assertEquals(Arrays.asList("2"), read(second));

        Phone.done(phone.core.lend(two, Capability.SMS_READ, false));
        phone.offers(second, 0);
        phone.sms("555", "word-3");
        Phone.done(phone.core.lend(two, Capability.SMS_READ, true));
        phone.offers(second, 1);
        phone.sms("555", "word-4");
        assertEquals(Arrays.asList("4"), read(second));
        assertEquals(Arrays.asList("4", "3", "2", "1"), read(first));
    }

    private static List<String> read(Daemon daemon) throws Exception {
        return marks(daemon.shell(Daemon.tool("sms", "read-sms-messages"), "read-sms-messages").results().toString());
    }

    @Test
    public void switchingOffDiscardsAReportThatTheHostNeverGot() throws Exception {
        Daemon daemon = rig.daemon();
        String host = phone.link(daemon, Capability.SMS_READ, Capability.NOTIFICATIONS);
        String task = daemon.listen("--on-sms", "--on-notification");
        daemon.freeze();
        phone.sms("555", "word-1");
        phone.notification("a", "org.example.chat", "word-2");
        daemon.kill();
        Phone.done(phone.core.lend(host, Capability.SMS_READ, false));
        daemon.start();
        assertEquals(Arrays.asList("2"), marks(daemon.heard(task, "word-2")));
    }

    @Test
    public void anEventThatCannotBeWrittenIsAFailureAndGoesOnceItCan() throws Exception {
        Daemon daemon = rig.daemon();
        phone.link(daemon, Capability.SMS_READ);
        String task = daemon.listen("--on-sms");
        phone.stuck = ".outbox";
        assertThrows(ExecutionException.class, () -> phone.sms("555", "word-1"));
        phone.stuck = null;
        phone.core.wake();
        assertEquals(Arrays.asList("1"), marks(daemon.heard(task, "word-1")));
        assertTrue(phone.faults.removeIf(fault -> fault instanceof IOException));
    }

    @Test
    public void theLatestFiftyAreKeptOnlyWhileASwitchIsOn() throws Exception {
        Daemon daemon = rig.daemon();
        phone.sms("555", "word-0");
        assertEquals(Collections.emptyList(), marks(phone.stored("")));
        String host = phone.link(daemon, Capability.SMS_READ, Capability.NOTIFICATIONS);
        for (int text = 1; text <= 53; text++) phone.sms("555", "word-" + text);
        phone.notification("a", "org.example.chat", "word-100");
        phone.restart();

        String script = Daemon.tool("sms", "read-sms-messages") + "; " + Daemon.tool("posts", "read-notifications");
        JSONObject got = daemon.shell(script, "read-sms-messages", "read-notifications").results();
        List<String> texts = marks(got.getJSONObject("sms").getJSONArray("messages").toString());
        assertEquals("50 53 4", texts.size() + " " + texts.get(0) + " " + texts.get(49));
        JSONObject post = got.getJSONObject("posts").getJSONArray("notifications").getJSONObject(0);
        assertEquals("org.example.chat word-100", post.getString("packageName") + " " + post.getString("text"));

        daemon.kill();
        phone.sms("555", "word-54");
        Phone.done(phone.core.lend(host, Capability.SMS_READ, false));
        assertEquals(Collections.singleton("100"), new HashSet<>(marks(phone.stored(""))));
    }
}
