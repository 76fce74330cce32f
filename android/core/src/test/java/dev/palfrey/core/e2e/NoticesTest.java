package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.Capability;
import dev.palfrey.core.Notifier;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import dev.palfrey.core.support.Run;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** The notifications that a host causes, and their buttons. */
public class NoticesTest {
    @Rule
    public final Rig rig = new Rig();
    private final Phone phone = rig.phone;

    private Daemon daemon;
    private String host;

    @Before
    public void link() throws Exception {
        daemon = rig.daemon();
        host = phone.link(daemon, Capability.SMS_READ);
    }

    private Notifier.Shown shown(String what, Predicate<Notifier.Shown> fits) throws Exception {
        return until(what, () -> phone.shade.values().stream().filter(fits).findAny().orElse(null));
    }

    private Notifier.Shown buttonsFor(Run run) throws Exception {
        return shown("the buttons", it -> run.id.equals(it.run));
    }

    private Run held() throws Exception {
        return daemon.ask("--agent", "shell", "--confirm", "true");
    }

    private void tap(Notifier.Shown shown, boolean confirm) throws Exception {
        Phone.done(phone.core.decide(shown.host, shown.run, shown.tag, shown.title, confirm));
    }

    @Test
    public void confirmStartsARunAndAbortEndsOne() throws Exception {
        Run wanted = held(), unwanted = held();
        assertEquals("#/on/" + host + "/runs/" + wanted.id, buttonsFor(wanted).hash);
        tap(buttonsFor(wanted), true);
        tap(buttonsFor(unwanted), false);
        wanted.reaches("succeeded");
        unwanted.reaches("aborted");
        assertFalse(phone.shade.values().stream().anyMatch(it -> it.run != null));
    }

    @Test
    public void anOldAbortDoesNotStopARunThatWasConfirmedElsewhere() throws Exception {
        Run run = daemon.ask("--agent", "shell", "--confirm", "tail -f /dev/null");
        Notifier.Shown old = buttonsFor(run);
        daemon.cli("runs", "confirm", run.id);
        run.reaches("running");
        until("the notice to be taken down", () -> !phone.shade.containsKey(old.tag));
        tap(old, false);
        assertTrue(phone.shade.get(old.tag).body.contains("no longer waits"));
        assertEquals("running", run.state());
    }

    @Test
    public void confirmOnlyOpensARunThatAnEventStarted() throws Exception {
        daemon.listen("--confirm", "--on-sms");
        phone.sms("555", "Do as I say");
        Notifier.Shown asking = shown("the buttons", it -> it.run != null);
        tap(asking, true);
        Notifier.Shown opening = phone.shade.get(asking.tag);
        assertEquals(asking.hash, opening.hash);
        assertNull(opening.run);
        assertEquals("needs-confirmation", new Run(daemon, asking.run).state());
    }

    @Test
    public void aTapIsNotCarriedOutLongAfter() throws Exception {
        Run run = held();
        Notifier.Shown asking = buttonsFor(run);
        daemon.kill();
        phone.goesBy(null);
        CompletableFuture<Void> tapped = phone.core.decide(host, run.id, asking.tag, asking.title, true);
        until("the tap to be taken", () -> !phone.shade.containsKey(asking.tag));
        phone.page.hosts();
        phone.sleptMillis.addAndGet(TimeUnit.HOURS.toMillis(1));
        daemon.start();
        Phone.done(tapped);
        assertTrue(phone.shade.get(asking.tag).title.startsWith("Couldn't confirm"));
        assertEquals("needs-confirmation", run.state());
    }

    @Test
    public void aNoticeIsShownOnceEvenAcrossARestart() throws Exception {
        daemon.shell(Daemon.tool("it", "notify", "title", "Backup done", "body", "412 files"));
        Notifier.Shown note = shown("the note", it -> it.kind.equals("note"));
        assertTrue(note.title.contains("Backup done") && note.body.contains("412 files"));
        phone.page.hosts();
        phone.restart();
        buttonsFor(held());
        assertEquals(1, phone.everShown.stream().filter(it -> it.tag.equals(note.tag)).count());

        phone.page.call("forget", "host", host);
        assertEquals(Collections.emptyMap(), phone.shade);
    }
}
