package dev.headrace.server.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A file that holds a password, in UTF-8. A byte order mark and one final line end are not part of it. */
public final class PasswordFile {
    public static final int MAX_BYTES = 1024;

    private PasswordFile() {}

    /** The exception's message is for the user, and begins with the option that named the file. */
    public static String read(String option, Path file) throws IOException {
        String source = option + " " + Text.quote(file.toString());
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw new IOException(source + " does not exist; write the password to it, or name another file", e);
        } catch (AccessDeniedException e) {
            throw new IOException(source + " may not be read by this user; change its owner or permissions", e);
        } catch (IOException e) {
            throw new IOException(source + " cannot be read: " + e.getMessage(), e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new IOException(source + " has over " + MAX_BYTES + " bytes; it must hold only the password");
        }
        String password;
        try {
            password =
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().replaceAll("\\A\\uFEFF|\r?\n\\z", "");
        } catch (CharacterCodingException e) {
            throw new IOException(source + " is not UTF-8 text; it must hold only the password", e);
        }
        if (password.isEmpty()) {
            throw new IOException(source + " is empty; write the password to it");
        }
        if (password.indexOf('\0') >= 0) {
            throw new IOException(source + " has a NUL character, which no password can; save it as UTF-8 text");
        }
        if (password.indexOf('\n') >= 0 || password.indexOf('\r') >= 0) {
            throw new IOException(source + " has more than one line; remove all but the password, also empty lines");
        }
        return password;
    }
}
