package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.Capability;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import dev.palfrey.core.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.Rule;
import org.junit.Test;

/** The pinned Claude Code, with a scripted model, and a phone that it reaches only through the relay. */
public class RealAgentTest {
    @Rule
    public final Rig rig = new Rig();
    private final Phone phone = rig.phone;

    private static JSONObject step(String tool, Object... input) {
        return Json.object("mcp", Json.object("server", "palfrey", "tool", tool, "input", Json.object(input)));
    }

    /** Returns the model's address. */
    private static String startModel(Daemon daemon, JSONObject... steps) throws Exception {
        assertTrue("Run scripts/setup.", Files.exists(Paths.get("tests/agents/node_modules/.bin/claude")));
        String node = daemon.home.node(), model = Paths.get("tests/agents/model.mjs").toRealPath().toString();
        String script = new JSONArray(Arrays.asList(steps)).toString();
        String url = "http://127.0.0.1:" + daemon.home.start(Arrays.asList(node, model, script)).says("(\\d+)\\n");
        String print = "import(process.argv[2]).then((model) => console.log(model.agentsToml(process.argv[1])))";
        daemon.setAgents(daemon.home.run(Arrays.asList(node, "-e", print, url, model)));
        return url;
    }

    private static String toldTo(String model) throws IOException {
        Request request =
                new Request.Builder().url(model + "/control/requests").post(RequestBody.create(null, "null")).build();
        try (Response response = new OkHttpClient().newCall(request).execute()) {
            return response.body().string();
        }
    }

    private static void consent(Daemon daemon, Run run, String words) throws Exception {
        until("the question about " + words, () -> daemon.activity().stream()
                .anyMatch(use -> use.optString("state").equals("asking") && use.optString("deed").contains(words)));
        run.reaches("needs-input");
        daemon.cli("runs", "reply", "--detach", run.id, "Allow once");
    }

    @Test
    public void itReadsTheCalendarAndSendsAnSmsAndTheReplyStartsATask() throws Exception {
        Daemon daemon = rig.daemonAtRelay();
        String model = startModel(daemon,
                step("read-calendar", "startDate", "2027-04-20T00:00:00+02:00", "endDate", "2027-04-21T00:00:00+02:00"),
                step("send-sms-message", "to", "+12025550123", "body", "I am at the dentist until 10"),
                Json.object("text", "Sent."),
                Json.object("text", "Ann has answered."));
        phone.device.plan("Root canal", "2027-04-20T07:00:00Z", "2027-04-20T08:00:00Z", false);
        phone.device.plan("Next week's party", "2027-04-27T18:00:00Z", "2027-04-27T22:00:00Z", false);
        phone.link(daemon, Capability.CALENDAR, Capability.SMS_SEND, Capability.SMS_READ);
        phone.goesBy("relay");

        Run run = daemon.ask("--agent", "claude", "Tell Ann when I am free.");
        consent(daemon, run, "calendar");
        until("the question about the SMS", () -> daemon.activity().size() == 2);
        assertEquals(Collections.emptyList(), phone.device.acts);
        consent(daemon, run, "+12025550123");
        assertEquals("Sent.", run.reaches("succeeded").getString("result"));
        assertEquals(Arrays.asList("sms|+12025550123|I am at the dentist until 10"), phone.device.acts);
        String told = toldTo(model);
        assertTrue(told.contains("Root canal") && told.contains("2027-04-20T09:00:00+02:00"));
        assertFalse(told.contains("Next week's party"));

        String task = daemon.cli("task", "add", "--agent", "claude", "Read it.", "--on-sms", "(202) 555-0123")
                              .getString("id");
        phone.sms("+12025550199", "A stranger writes");
        phone.sms("+12025550123", "See you at eleven");
        daemon.heard(task, "Ann has answered.");
        assertEquals("sms", daemon.runsOf(task).get(0).getJSONObject("trigger").getString("source"));
        assertTrue(toldTo(model).contains("See you at eleven"));
        assertFalse(toldTo(model).contains("A stranger writes"));
    }
}
