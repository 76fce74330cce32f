package dev.palfrey.core.connection;

/** Carries one session's records, and is trusted with nothing. */
interface Carrier {
    void send(byte[] record);

    /** No event follows this. */
    void close();

    interface Events {
        void ready();

        void record(byte[] record);

        /** Something came that is not a record. It has woken the phone, whose timers may be far behind. */
        void stirred();

        void lost(Trouble trouble);
    }
}
