package dev.palfrey.core;

import java.security.GeneralSecurityException;

/** Encrypts private keys under a key that never leaves the keystore, and that works while the screen is locked. */
public interface KeyWrapper {
    byte[] wrap(byte[] secret) throws GeneralSecurityException;

    byte[] unwrap(byte[] wrapped) throws GeneralSecurityException;
}
