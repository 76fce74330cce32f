//! A backup's wrapping: a heading, a salt, and pieces under AES-256-GCM in the STREAM construction. The key is the
//! passphrase's Argon2id. Every piece but the last is full, so a file that was cut short doesn't open.

use std::io::{self, Cursor, Read, Write};

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::stream::{NewStream, StreamBE32, StreamPrimitive};
use argon2::{Algorithm, Argon2, Params, Version};
use palfrey_protocol::Secret;

const HEADING: &[u8; 17] = b"palfrey backup 1\n";
const PIECE_BYTES: usize = 64 * 1024;
const TAG_BYTES: usize = 16;

/// The salt makes each file's key its own, so the nonces only have to count.
fn cipher(Secret(passphrase): &Secret, salt: &[u8; 16]) -> io::Result<StreamBE32<Aes256Gcm>> {
    let (mut key, failed) = ([0; 32], |cause: argon2::Error| io::Error::other(cause.to_string()));
    // RFC 9106's second choice: 64 MiB, 3 passes and 4 lanes.
    let argon = Argon2::new(Algorithm::Argon2id, Version::V0x13, Params::new(64 * 1024, 3, 4, None).map_err(failed)?);
    argon.hash_password_into(passphrase.as_bytes(), salt, &mut key).map_err(failed)?;
    Ok(StreamBE32::new(&key.into(), &Default::default()))
}

pub struct Sealer<W> {
    sink: W,
    cipher: StreamBE32<Aes256Gcm>,
    number: u32,
    piece: Vec<u8>,
}

impl<W: Write> Sealer<W> {
    pub fn new(mut sink: W, passphrase: &Secret) -> io::Result<Self> {
        let salt = palfrey_disk::random().map_err(io::Error::other)?;
        sink.write_all(&[&HEADING[..], &salt].concat())?;
        Ok(Self { sink, cipher: cipher(passphrase, &salt)?, number: 0, piece: Vec::new() })
    }

    fn seal(&mut self) -> io::Result<()> {
        let sealed = self.cipher.encrypt(self.number, self.piece.len() < PIECE_BYTES, &*self.piece);
        self.sink.write_all(&sealed.map_err(|_| io::ErrorKind::InvalidInput)?)?;
        self.piece.clear();
        self.number = self.number.checked_add(1).ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.seal().and(Ok(self.sink))
    }
}

impl<W: Write> Write for Sealer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(PIECE_BYTES - self.piece.len());
        self.piece.extend(&bytes[..taken]);
        if self.piece.len() == PIECE_BYTES {
            self.seal()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

pub struct Opener<R> {
    source: R,
    cipher: StreamBE32<Aes256Gcm>,
    /// Of the next piece. None after the last.
    number: Option<u32>,
    piece: Cursor<Vec<u8>>,
}

impl<R: Read> Opener<R> {
    /// Each error is words that follow the file's name.
    pub fn new(mut source: R, passphrase: &Secret) -> io::Result<Self> {
        let (mut heading, mut salt) = ([0; HEADING.len()], [0; 16]);
        match source.read_exact(&mut heading).and_then(|()| source.read_exact(&mut salt)) {
            Ok(()) if heading == *HEADING => {}
            Ok(()) if heading.starts_with(b"palfrey backup ") => {
                return Err(io::Error::other("it was made by a newer Palfrey"));
            }
            _ => return Err(io::Error::other("it is not a backup of Palfrey's")),
        }
        let mut opener = Self { source, cipher: cipher(passphrase, &salt)?, number: Some(0), piece: Cursor::default() };
        opener.open(0).map_err(|_| io::Error::other("that is not its passphrase, or it is damaged"))?;
        Ok(opener)
    }

    fn open(&mut self, number: u32) -> io::Result<()> {
        let mut sealed = Vec::new();
        let is_last = (&mut self.source).take((PIECE_BYTES + TAG_BYTES) as u64).read_to_end(&mut sealed)?
            < PIECE_BYTES + TAG_BYTES;
        let piece = self.cipher.decrypt(number, is_last, &*sealed);
        self.piece = Cursor::new(piece.map_err(|_| io::Error::other("it is damaged, or was cut short"))?);
        self.number = (!is_last).then(|| number.wrapping_add(1));
        Ok(())
    }
}

impl<R: Read> Read for Opener<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if let Some(number) = self.number.filter(|_| self.piece.position() == self.piece.get_ref().len() as u64) {
            self.open(number)?;
        }
        self.piece.read(bytes)
    }
}
