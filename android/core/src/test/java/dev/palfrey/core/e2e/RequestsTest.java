package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.Capability;
import dev.palfrey.core.Device;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.FakeDevice;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import dev.palfrey.core.support.Run;
import dev.palfrey.core.support.Wait;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.json.JSONObject;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** A request is done once at most, in time, and only with the switch on. */
public class RequestsTest {
    @Rule
    public final Rig rig = new Rig();
    private final Phone phone = rig.phone;

    private static final String SMS = Daemon.tool("sms", "send-sms-message", "to", "+12025550123", "body", "Hello");
    private static final String GRANT = "send-sms-message:+12025550123";
    private static final List<String> SENT_ONCE = Arrays.asList("sms|+12025550123|Hello");

    private final FakeDevice device = phone.device;
    private final CountDownLatch release = new CountDownLatch(1);
    private Daemon daemon;
    private String host;

    @Before
    public void link() throws Exception {
        daemon = rig.daemon();
        host = phone.link(daemon, Capability.SMS_SEND, Capability.CONTACTS);
    }

    @After
    public void letGo() {
        release.countDown();
    }

    @Test
    public void parallelCallsRunAtOnceAndGetTheirOwnAnswers() throws Exception {
        CyclicBarrier together = new CyclicBarrier(4);
        device.afterAct = () -> together.await(Wait.SECONDS, TimeUnit.SECONDS);
        List<String> names = Arrays.asList("Ann", "Bo", "Cy", "Di");
        String script = names.stream()
                                .map(name -> Daemon.tool(name, "create-contact", "name", name))
                                .collect(Collectors.joining(" & "));
        JSONObject got = daemon.shell(script + " & wait", "create-contact").results();
        for (String name : names) assertEquals("contact of " + name, got.getJSONObject(name).getString("id"));
        assertEquals(4, device.acts.size());
    }

    @Test
    public void aCrashBetweenActingAndAnsweringSendsNoSecondSms() throws Exception {
        device.afterAct = release::await;
        Run run = daemon.shell(SMS, GRANT);
        until("the SMS", () -> !device.acts.isEmpty());
        phone.restart();
        assertEquals("unknown", run.error().getString("code"));
        assertEquals(SENT_ONCE, device.acts);
    }

    @Test
    public void anAnswerOutlastsARestartOfBothSides() throws Exception {
        device.afterAct = release::await;
        Run run = daemon.shell(SMS, GRANT);
        until("the SMS", () -> !device.acts.isEmpty());
        daemon.kill();
        release.countDown();
        until("the answer to be on disk", () -> phone.stored(host + ".ledger").contains("\"done\""));
        phone.restart();
        daemon.start();
        assertTrue(run.results().getJSONObject("sms").getBoolean("ok"));
        assertEquals(SENT_ONCE, device.acts);
    }

    @Test
    public void aPhoneThatSleepsAfterTakingARequestDoesNotAct() throws Exception {
        device.onGrantCheck = () -> phone.sleptMillis.addAndGet(TimeUnit.HOURS.toMillis(1));
        assertTrue(daemon.shell(SMS, GRANT).error().getString("message").contains("too late"));
        assertEquals(Collections.emptyList(), device.acts);
    }

    @Test
    public void aPhoneThatComesBackAfterTheRequestHasExpiredDoesNotAct() throws Exception {
        phone.crash();
        assertEquals("unreachable", daemon.shell(SMS, GRANT).error().getString("code"));
        phone.boot();
        daemon.shell(Daemon.tool("later", "create-contact", "name", "Ann"), "create-contact").results();
        assertEquals(Arrays.asList("contact|Ann|null|null"), device.acts);
    }

    @Test
    public void aRequestThatWasTakenAndNeverStartedIsNotLeftUnknown() throws Exception {
        CountDownLatch taken = new CountDownLatch(1);
        device.onGrantCheck = () -> {
            phone.crash();
            taken.countDown();
            throw new IllegalStateException("The process has died.");
        };
        Run run = daemon.shell(SMS, GRANT);
        assertTrue(taken.await(Wait.SECONDS, TimeUnit.SECONDS));
        // The host's leave to act runs out, and nothing shows that.
        TimeUnit.SECONDS.sleep(10);
        device.onGrantCheck = () -> {};
        phone.boot();
        assertTrue(run.error().getString("message").contains("too late"));
        assertEquals(Collections.emptyList(), device.acts);
    }

    @Test
    public void anErrorInAToolIsAnsweredAtOnceAndLoggedWithoutItsWords() throws Exception {
        device.afterAct = () -> {
            throw new NoSuchMethodError("+12025550123");
        };
        assertEquals("unknown", daemon.shell(SMS, GRANT).error().getString("code"));
        Throwable logged = phone.faults.remove(0);
        assertEquals(NoSuchMethodError.class.getName(), logged.getMessage());
        assertNull(logged.getCause());
    }

    @Test
    public void thePhoneGoesByItsOwnSwitchesAndPermissions() throws Exception {
        assertEquals("switched-off",
                daemon.shell(Daemon.tool("off", "read-battery"), "read-battery").error().getString("code"));

        // The host has not been told of this.
        device.granted.remove(Capability.SMS_SEND);
        assertEquals("switched-off", daemon.shell(SMS, GRANT).error().getString("code"));
        phone.core.permissionsChanged();
        phone.offers(daemon, 1);

        Phone.done(phone.core.lend(host, Capability.CONTACTS, false));
        phone.offers(daemon, 0);
        assertEquals(Collections.emptyList(), device.acts);
    }

    @Test
    public void nothingIsDoneThatCannotBeNoted() throws Exception {
        phone.isDiskFull = true;
        assertTrue(daemon.shell(SMS, GRANT).error().getString("message").contains("storage"));
        assertEquals(Collections.emptyList(), device.acts);
        phone.crash();
        assertTrue(phone.faults.removeIf(fault -> fault instanceof IOException));
    }

    @Test
    public void anSmsThatFailedIsToldApartFromOneThatMayHaveGone() throws Exception {
        device.smsOutcome = Device.SmsOutcome.FAILED;
        assertTrue(daemon.shell(SMS, GRANT).error().getString("message").contains("not sent"));
        device.smsOutcome = Device.SmsOutcome.UNKNOWN;
        assertEquals("unknown", daemon.shell(SMS, GRANT).error().getString("code"));
    }
}
