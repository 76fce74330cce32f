package dev.palfrey.core.support;

import dev.palfrey.core.Clock;
import dev.palfrey.core.Device;
import dev.palfrey.core.KeyWrapper;
import dev.palfrey.core.Notifier;
import dev.palfrey.core.Platform;
import dev.palfrey.core.Storage;
import dev.palfrey.core.seal.Bytes;
import java.io.IOException;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** What one process of the app sees of its phone. */
final class FakePlatform implements Platform, Storage, KeyWrapper, Clock, Notifier {
    private final Phone phone;
    /** A process that has crashed writes nothing more. */
    volatile boolean isDead;

    FakePlatform(Phone phone) {
        this.phone = phone;
    }

    @Override
    public Storage storage() {
        return this;
    }

    @Override
    public KeyWrapper keyWrapper() {
        return this;
    }

    @Override
    public Clock clock() {
        return this;
    }

    @Override
    public Device device() {
        return phone.device;
    }

    @Override
    public Notifier notifier() {
        return this;
    }

    @Override
    public String region() {
        return "US";
    }

    @Override
    public String ownPackage() {
        return Phone.PACKAGE;
    }

    @Override
    public List<InetAddress> broadcastAddresses() {
        return phone.networks;
    }

    @Override
    public void stayAwake(boolean awake) {
        if (!isDead) phone.awake.add(awake);
    }

    @Override
    public void log(String message, Throwable cause) {
        if (!isDead && cause != null) phone.faults.add(cause);
    }

    @Override
    public byte[] read(String name) {
        return phone.disk.get(name);
    }

    @Override
    public void write(String name, byte[] content) throws IOException {
        if (isDead || phone.isDiskFull) throw new IOException("No room.");
        requireUnstuck(name);
        if (!name.matches("[A-Za-z0-9.-]+")) throw new IllegalArgumentException(name);
        phone.disk.put(name, content);
    }

    @Override
    public void delete(String name) throws IOException {
        requireUnstuck(name);
        if (!isDead) phone.disk.remove(name);
    }

    private void requireUnstuck(String name) throws IOException {
        String stuck = phone.stuck;
        if (stuck != null && name.endsWith(stuck)) throw new IOException(name + " is stuck.");
    }

    @Override
    public List<String> names() {
        return new ArrayList<>(phone.disk.keySet());
    }

    /** Gives a handle, so that no secret can be in what is stored. */
    @Override
    public byte[] wrap(byte[] secret) {
        String handle = UUID.randomUUID().toString();
        phone.keystore.put(handle, secret);
        return Bytes.utf8(handle);
    }

    @Override
    public byte[] unwrap(byte[] wrapped) throws GeneralSecurityException {
        if (phone.isKeystoreDown) throw new GeneralSecurityException("The keystore is busy.");
        return phone.keystore.get(Bytes.text(wrapped));
    }

    @Override
    public long elapsedMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime()) + phone.sleptMillis.get();
    }

    @Override
    public ZonedDateTime now() {
        return ZonedDateTime.now(ZoneId.of("Europe/Berlin"));
    }

    @Override
    public void show(Shown shown) {
        phone.shade.put(shown.tag, shown);
        phone.everShown.add(shown);
    }

    @Override
    public void cancel(String tag) {
        phone.shade.remove(tag);
    }
}
