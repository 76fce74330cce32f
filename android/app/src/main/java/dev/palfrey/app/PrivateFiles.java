package dev.palfrey.app;

import android.system.ErrnoException;
import android.system.Os;
import android.system.OsConstants;
import dev.palfrey.core.Storage;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The core's files, each replaced whole. */
final class PrivateFiles implements Storage {
    /** No name of the core's has this character. */
    private static final String UNFINISHED = "~";

    private final Path folder;

    PrivateFiles(Path folder) {
        this.folder = folder;
    }

    @Override
    public byte[] read(String name) throws IOException {
        try {
            return Files.readAllBytes(folder.resolve(name));
        } catch (NoSuchFileException absent) {
            return null;
        }
    }

    @Override
    public synchronized void write(String name, byte[] content) throws IOException {
        Path draft = Files.createDirectories(folder).resolve(name + UNFINISHED);
        try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
            out.write(content);
            out.getFD().sync();
        }
        Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        syncFolder();
    }

    @Override
    public synchronized void delete(String name) throws IOException {
        // A crash during a write leaves its draft, which holds the same kind of data.
        Files.deleteIfExists(folder.resolve(name + UNFINISHED));
        if (Files.deleteIfExists(folder.resolve(name))) syncFolder();
    }

    @Override
    public List<String> names() throws IOException {
        String[] names = Files.createDirectories(folder).toFile().list((parent, name) -> !name.endsWith(UNFINISHED));
        if (names == null) throw new IOException("Could not list " + folder);
        return new ArrayList<>(Arrays.asList(names));
    }

    private void syncFolder() throws IOException {
        try {
            FileDescriptor descriptor = Os.open(folder.toString(), OsConstants.O_RDONLY, 0);
            try {
                Os.fsync(descriptor);
            } finally {
                Os.close(descriptor);
            }
        } catch (ErrnoException failure) {
            throw new IOException(failure);
        }
    }
}
