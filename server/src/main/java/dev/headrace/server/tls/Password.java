package dev.headrace.server.tls;

/**
 * The password of a file. It is empty if none was given.
 *
 * @param origin the setting or option that gives it, for messages
 */
public record Password(String text, String origin) {
    public static Password none(String origin) {
        return new Password("", origin);
    }

    char[] chars() {
        return text.toCharArray();
    }

    /** What to say when this password does not open the thing. */
    BadMaterial doesNotOpen(String what, Throwable cause) {
        return new BadMaterial(
                text.isEmpty()
                        ? what + " needs a password; give it with " + origin
                        : "The password does not open " + what + "; correct " + origin,
                cause);
    }

    @Override
    public String toString() {
        return "the password from " + origin;
    }
}
