package dev.palfrey.core.seal;

import java.security.GeneralSecurityException;

/** A message to send, and what to make of its answer. */
public final class Handshake<T> {
    interface Finish<T> {
        T with(byte[] answer) throws GeneralSecurityException;
    }

    public final byte[] message;
    private final Finish<T> finish;

    Handshake(byte[] message, Finish<T> finish) {
        this.message = message;
        this.finish = finish;
    }

    /** Call it once. It throws at an answer that is not the responder's. */
    public T finish(byte[] answer) throws GeneralSecurityException {
        return finish.with(answer);
    }
}
