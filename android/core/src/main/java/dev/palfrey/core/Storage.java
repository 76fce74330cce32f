package dev.palfrey.core;

import java.io.IOException;
import java.util.List;

/** Private files that stay out of backups. A name has only letters, digits, dots and dashes. */
public interface Storage {
    /** Null if there is no such file. */
    byte[] read(String name) throws IOException;

    /** Replaces the whole file or none of it, and returns only once that would survive a loss of power. */
    void write(String name, byte[] content) throws IOException;

    /** Does nothing if there is no such file. */
    void delete(String name) throws IOException;

    List<String> names() throws IOException;
}
