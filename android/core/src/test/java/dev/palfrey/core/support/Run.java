package dev.palfrey.core.support;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertNotEquals;

import dev.palfrey.core.seal.Bytes;
import java.io.File;
import java.nio.file.Files;
import org.json.JSONObject;

public final class Run {
    public final String id;
    private final Daemon daemon;

    public Run(Daemon daemon, String id) {
        this.daemon = daemon;
        this.id = id;
    }

    public String state() throws Exception {
        return daemon.cli("runs", "show", id).getString("state");
    }

    public JSONObject reaches(String state) throws Exception {
        return until("the state " + state, () -> {
            JSONObject run = daemon.cli("runs", "show", id);
            assertNotEquals(run.toString(), "failed", run.getString("state"));
            return run.getString("state").equals(state) ? run : null;
        });
    }

    /** Waits for the run to end, and gives what {@link Daemon#tool} kept, by name. */
    public JSONObject results() throws Exception {
        JSONObject results = new JSONObject();
        for (File file :
                new File(reaches("succeeded").getString("dir")).listFiles((folder, name) -> name.endsWith(".json"))) {
            results.put(
                    file.getName().replace(".json", ""), new JSONObject(Bytes.text(Files.readAllBytes(file.toPath()))));
        }
        return results;
    }

    /** The error that the one call of this run gave. */
    public JSONObject error() throws Exception {
        JSONObject results = results();
        return results.getJSONObject(results.names().getString(0)).getJSONObject("error");
    }
}
