package dev.palfrey.core;

import java.net.InetAddress;
import java.util.List;

/** All that the core needs from Android. Any of it can be called from any thread, and never from the main one. */
public interface Platform {
    Storage storage();

    KeyWrapper keyWrapper();

    Clock clock();

    Device device();

    Notifier notifier();

    /** The country of the SIM or the network, such as {@code DE}, or null. */
    String region();

    /** The app's own package, whose notifications never count. */
    String ownPackage();

    /**
     * The IPv4 broadcast address of each Wi-Fi or Ethernet network that the phone is on. The probe goes only to these.
     */
    List<InetAddress> broadcastAddresses();

    /** True when work comes in hand, and false when the last of it is done. The two alternate. */
    void stayAwake(boolean awake);

    /** For the system's log. It holds no secret and none of the phone's data. */
    void log(String message, Throwable cause);
}
