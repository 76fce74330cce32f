package dev.palfrey.core.support;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.seal.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.json.JSONObject;

/** A scratch home, and programs that run in it with none of this machine's environment. */
public final class Home implements AutoCloseable {
    public final Path root = Files.createTempDirectory("palfrey-").toRealPath();
    private final List<Process> started = new ArrayList<>();

    public Home() throws IOException {
        Files.createDirectory(root.resolve("bin"));
        Files.createDirectory(root.resolve("home"));
    }

    /**
     * The tests are root of their namespace, and a daemon that took itself for root would want root's folder in /tmp.
     */
    public static List<String> palfrey(String... arguments) {
        List<String> command = new ArrayList<>(Arrays.asList("unshare",
                "--map-user=" + System.getProperty("palfrey.user"),
                "--map-group=" + System.getProperty("palfrey.group"), System.getProperty("palfrey.bin"), "--json"));
        command.addAll(Arrays.asList(arguments));
        return command;
    }

    /** Puts the tests' own Node on this home's path, and returns where. */
    public String node() throws IOException {
        for (String folder : System.getenv("PATH").split(":")) {
            Path node = Paths.get(folder, "node");
            if (Files.isExecutable(node)) {
                return Files.createSymbolicLink(root.resolve("bin/node"), node.toRealPath()).toString();
            }
        }
        throw new AssertionError("This test needs Node on PATH.");
    }

    public final class Started {
        public final Process process;
        private final Path out = Files.createTempFile(root, "out", ""),
                           errors = Files.createTempFile(root, "errors", "");

        private Started(List<String> command) throws IOException {
            ProcessBuilder builder = new ProcessBuilder(command).directory(root.resolve("home").toFile());
            Map<String, String> environment = builder.environment();
            environment.clear();
            environment.put("HOME", root + "/home");
            environment.put("PALFREY_HOME", root + "/home/palfrey");
            environment.put("PATH", root + "/bin:/usr/sbin:/usr/bin:/bin:/usr/local/bin");
            // Keeping the machine awake must not reach its real bus.
            environment.put("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=" + root + "/no-bus");
            process = builder.redirectOutput(out.toFile()).redirectError(errors.toFile()).start();
            started.add(process);
        }

        /** Waits for it to print this, and gives the first group. */
        public String says(String pattern) throws Exception {
            return until(pattern, () -> {
                Matcher found = Pattern.compile(pattern).matcher(said());
                if (found.find()) return found.group(1);
                assertTrue("It ended: " + said(), process.isAlive());
                return null;
            });
        }

        private String said() throws IOException {
            return Bytes.text(Files.readAllBytes(out)) + Bytes.text(Files.readAllBytes(errors));
        }
    }

    public Started start(List<String> command) throws IOException {
        return new Started(command);
    }

    /** Gives its output, and fails if it does. */
    public String run(List<String> command) throws Exception {
        Started program = start(command);
        assertTrue(command + " did not end.", program.process.waitFor(Wait.SECONDS, TimeUnit.SECONDS));
        assertEquals(command + ": " + program.said(), 0, program.process.exitValue());
        return Bytes.text(Files.readAllBytes(program.out));
    }

    public JSONObject cli(String... arguments) throws Exception {
        return new JSONObject(run(palfrey(arguments)));
    }

    @Override
    public void close() throws IOException {
        try {
            for (Process process : started) process.destroy();
            for (Process process : started) {
                if (!process.waitFor(10, TimeUnit.SECONDS)) process.destroyForcibly().waitFor();
            }
            new ProcessBuilder("rm", "-rf", root.toString()).inheritIO().start().waitFor();
        } catch (InterruptedException interrupted) {
            throw new IOException(interrupted);
        }
    }
}
