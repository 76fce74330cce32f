package dev.palfrey.core;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.base.Refusal;
import java.util.function.Consumer;
import org.json.JSONObject;

/** One call from the page: its arguments, and the way to answer it. */
final class PageCall {
    /** What a call gives when it will be answered later. */
    static final Object LATER = new Object();

    interface Step {
        Object take() throws Exception;
    }

    private final Loop loop;
    private final JSONObject message;
    private final Consumer<JSONObject> page;

    PageCall(Loop loop, JSONObject message, Consumer<JSONObject> page) {
        this.loop = loop;
        this.message = message;
        this.page = page;
    }

    String text(String name) throws Refusal {
        return argument(name, String.class);
    }

    long number(String name) throws Refusal {
        return argument(name, Number.class).longValue();
    }

    boolean flag(String name) throws Refusal {
        return argument(name, Boolean.class);
    }

    private <T> T argument(String name, Class<T> type) throws Refusal {
        Object value = message.opt(name);
        if (!type.isInstance(value)) throw new Refusal("invalid", "`" + name + "` is missing, or of the wrong type.");
        return type.cast(value);
    }

    /** Answers with what the step gives or throws. */
    void answer(Step step) {
        JSONObject answer = outcome(step);
        if (answer != null) page.accept(answer);
    }

    /** The same, for a step that blocks. */
    Object answerFromWorker(Step step) {
        loop.work(() -> {
            JSONObject answer = outcome(step);
            if (answer != null) loop.post(() -> page.accept(answer));
        });
        return LATER;
    }

    /** The same, from any thread, for a step that needs the loop. */
    Object answerFromLoop(Step step) {
        loop.post(() -> answer(step));
        return LATER;
    }

    private JSONObject outcome(Step step) {
        Refusal refusal;
        try {
            Object result = step.take();
            return result == LATER ? null : Json.object("id", message.opt("id"), "result", result);
        } catch (Refusal refused) {
            refusal = refused;
        } catch (Exception cause) {
            loop.platform.log("A call from the page failed.", cause);
            refusal = new Refusal("internal", "The app could not do that: " + cause.getMessage());
        }
        return Json.object("id", message.opt("id"), "error", refusal.toJson());
    }
}
