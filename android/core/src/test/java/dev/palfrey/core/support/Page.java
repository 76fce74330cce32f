package dev.palfrey.core.support;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.Bridge;
import dev.palfrey.core.Capability;
import dev.palfrey.core.Core;
import dev.palfrey.core.Shell;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.seal.Bytes;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.json.JSONArray;
import org.json.JSONObject;

/** Stands for the web app and for the activity around it. */
public final class Page implements Shell {
    public final Bridge bridge;
    /** What the activity was asked to do. */
    public final List<String> asked = new CopyOnWriteArrayList<>();
    private final List<JSONObject> messages = new CopyOnWriteArrayList<>();
    private final FakeDevice device;
    private int lastId;

    Page(Core core, FakeDevice device) {
        this.device = device;
        bridge = core.bridge(this);
    }

    private JSONObject answer(String call, Object... arguments) throws Exception {
        int id = ++lastId;
        bridge.receive(Json.put(Json.put(Json.object(arguments), "call", call), "id", id).toString());
        return until("the answer to " + call,
                () -> messages.stream().filter(it -> it.optInt("id") == id).findAny().orElse(null));
    }

    public Object call(String call, Object... arguments) throws Exception {
        JSONObject answer = answer(call, arguments);
        assertTrue(answer.toString(), answer.has("result"));
        return answer.get("result");
    }

    public JSONObject object(String call, Object... arguments) throws Exception {
        return (JSONObject) call(call, arguments);
    }

    /** The code that it is refused with. */
    public String refusal(String call, Object... arguments) throws Exception {
        return answer(call, arguments).getJSONObject("error").getString("code");
    }

    public List<JSONObject> hosts() throws Exception {
        return Json.items((JSONArray) call("hosts"), JSONObject.class);
    }

    public List<JSONObject> events(String event) {
        return messages.stream().filter(it -> event.equals(Json.text(it, "event"))).collect(Collectors.toList());
    }

    public void send(int line, Object... frame) throws Exception {
        call("send", "line", line, "text", Json.object(frame).toString());
    }

    /** Waits for the first frame of this type on that line. */
    public JSONObject frame(int line, String type) throws Exception {
        return until("the frame " + type, () -> events("frame").stream()
                .filter(it -> it.optInt("line") == line)
                .map(it -> Json.parse(Json.text(it, "text")))
                .filter(it -> type.equals(Json.text(it, "type")))
                .findFirst().orElse(null));
    }

    /** Waits for that line to be lost, and gives the trouble. */
    public String lost(int line) throws Exception {
        return until("the loss of a line", () -> events("lost").stream().filter(it -> it.optInt("line") == line)
                .map(it -> Json.text(it, "trouble")).findFirst().orElse(null));
    }

    @Override
    public void post(String message) {
        messages.add(Json.parse(message));
    }

    @Override
    public void requestPermission(Capability capability, Runnable done) {
        asked.add("permit " + capability);
        device.granted.add(capability);
        done.run();
    }

    @Override
    public Map<String, Boolean> steps() {
        return Collections.singletonMap("battery", asked.contains("guide battery"));
    }

    @Override
    public void guide(String step) {
        asked.add("guide " + step);
    }

    @Override
    public Map<String, String> apps() {
        return Collections.singletonMap("org.example.chat", "Chat");
    }

    @Override
    public void save(String name, String type, byte[] data) {
        asked.add("save " + name + " " + type + " " + Bytes.text(data));
    }
}
