package dev.palfrey.core.support;

import static dev.palfrey.core.support.Wait.until;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.seal.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.json.JSONObject;

/** A real daemon in a scratch home, which can find no agent CLI of this machine's. */
public final class Daemon {
    /** One runs the last line of its prompt in a shell, and the other gives its prompt as its result. */
    private static final String AGENTS = "[shell]\nlabel = 'Shell'\ninstructions = false\n"
            + "command = ['sh', '-c', 'eval \"$(tail -n 1)\"']\n"
            + "[echo]\nlabel = 'Echo'\ninstructions = false\ncommand = ['cat']\n";

    public final Home home = new Home();
    private Process process;
    private String port = "0";

    Daemon() throws Exception {
        setAgents("");
        start();
    }

    /** A real CLI that {@code toml} doesn't name is pointed at nothing, in case this machine has one in /usr/bin. */
    public void setAgents(String toml) throws IOException {
        StringBuilder all = new StringBuilder();
        for (String file : Arrays.asList("builtin", "others")) {
            for (String line : Files.readAllLines(Paths.get("crates/agents/src/" + file + ".toml"))) {
                boolean isOther = line.matches("\\[[\\w-]+]") && !line.equals("[demo]") && !toml.contains(line);
                if (isOther) all.append(line).append("\nbin = '/nonexistent/agent'\n");
            }
        }
        Path config = Files.createDirectories(home.root.resolve("home/palfrey/config"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Files.write(config.resolve("agents.toml"), Bytes.utf8(all + AGENTS + toml));
    }

    /** On the same port as before, if it has run already. */
    public void start() throws Exception {
        Home.Started started = home.start(Home.palfrey("serve", "--port", port));
        process = started.process;
        port = started.says("http://localhost:(\\d+)\\D");
    }

    public void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    /** Its sockets stay open and it reads nothing more, until it is killed. */
    public void freeze() throws Exception {
        home.run(Arrays.asList("sh", "-c", "kill -STOP " + cli("info").getInt("pid")));
    }

    public JSONObject cli(String... arguments) throws Exception {
        return home.cli(arguments);
    }

    public void openLan() throws Exception {
        cli("settings", "set", "--lan", "true", "--lan-port", "7300");
    }

    /** A line for the shell agent that calls a tool, and keeps what that gives under this name. */
    public static String tool(String kept, String name, Object... arguments) {
        return "palfrey --json tool " + name + " '" + Json.object(arguments) + "' > " + kept + ".json";
    }

    /** Starts the shell agent on a script, with these grants. */
    public Run shell(String script, String... grants) throws Exception {
        List<String> arguments = new ArrayList<>(Arrays.asList("--agent", "shell", script + "; true"));
        for (String grant : grants) arguments.addAll(Arrays.asList("--allow", grant));
        return ask(arguments.toArray(new String[0]));
    }

    public Run ask(String... arguments) throws Exception {
        List<String> command = Home.palfrey("ask", "--detach");
        command.addAll(Arrays.asList(arguments));
        return new Run(this, new JSONObject(home.run(command)).getString("id"));
    }

    /** Saves a task whose runs give back the events that they got, and returns its id. */
    public String listen(String... trigger) throws Exception {
        List<String> command = Home.palfrey("task", "add", "--agent", "echo", "Listen.");
        command.addAll(Arrays.asList(trigger));
        return new JSONObject(home.run(command)).getString("id");
    }

    public List<JSONObject> runsOf(String task) throws Exception {
        return Json.objects(cli("runs", "list", "--task", task), "items");
    }

    /** Waits for a run of that task to have got these words, and gives all that its runs got, oldest first. */
    public String heard(String task, String last) throws Exception {
        return until("a run that got " + last, () -> {
            StringBuilder all = new StringBuilder();
            for (JSONObject run : runsOf(task)) {
                JSONObject whole = run.getBoolean("result_clipped") ? cli("runs", "show", run.getString("id")) : run;
                all.insert(0, Json.text(whole, "result", ""));
            }
            return all.indexOf(last) < 0 ? null : all.toString();
        });
    }

    public List<JSONObject> activity() throws Exception {
        return Json.objects(cli("phone", "activity"), "items");
    }

    /** Supervisors outlive their daemon, so the runs are ended first. */
    void close() throws Exception {
        try (Home closing = home) {
            if (!process.isAlive()) start();
            for (JSONObject task : Json.objects(cli("task", "list"), "items")) {
                cli("task", "disable", task.getString("id"));
            }
            for (JSONObject run : Json.objects(cli("runs", "list"), "items")) {
                if (!run.getString("state").matches("succeeded|failed|aborted")) {
                    cli("runs", "abort", run.getString("id"));
                }
            }
            closing.cli("stop");
        }
    }
}
