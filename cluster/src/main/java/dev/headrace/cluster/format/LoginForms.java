package dev.headrace.cluster.format;

import dev.headrace.cluster.command.AlterUser;
import dev.headrace.cluster.command.RequireLogins;
import dev.headrace.cluster.command.ResetAdmin;
import dev.headrace.cluster.command.RotateTokenKey;
import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.TokenKey;
import dev.headrace.cluster.login.User;
import java.util.List;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** The stored forms of users and their credentials. */
final class LoginForms {
    /** Each is stored as its place here. */
    private static final List<ScramMechanism> MECHANISMS =
            List.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512);

    static final List<Form<?>> ALL = List.of(
            new Form<>(
                    1200,
                    RequireLogins.class,
                    (out, require) -> writeUser(out, require.admin())
                            .bytes(require.decoyKey().bytes()),
                    in -> new RequireLogins(readUser(in), readSecret(in))),
            new Form<>(
                    1201,
                    AlterUser.class,
                    (out, alter) -> out.string(alter.name())
                            .uuid(alter.idIfNew())
                            .list(alter.set(), LoginForms::writeCredential)
                            .list(alter.removed(), LoginForms::writeMechanism)
                            .bytes(alter.decoyKey().bytes()),
                    in -> new AlterUser(
                            in.string(),
                            in.uuid(),
                            in.list(LoginForms::readCredential),
                            in.list(each -> each.oneOf(MECHANISMS)),
                            readSecret(in))),
            new Form<>(
                    1202,
                    ResetAdmin.class,
                    (out, reset) -> writeUser(out, reset.admin()),
                    in -> new ResetAdmin(readUser(in))),
            new Form<>(
                    1400,
                    RotateTokenKey.class,
                    (out, rotate) -> writeTokenKey(out, rotate.key()).bool(rotate.revoke()),
                    in -> new RotateTokenKey(readTokenKey(in), in.bool())));

    private LoginForms() {}

    static void write(Encoder out, Logins logins) {
        out.bool(logins.required()).bytes(logins.decoyKey().bytes()).list(logins.users(), LoginForms::writeUser);
        out.list(logins.tokenKeys(), LoginForms::writeTokenKey);
    }

    static Logins read(Decoder in) throws FormatException {
        Logins logins = (in.bool() ? Logins.NONE.asRequired() : Logins.NONE).keyedBy(readSecret(in));
        for (User user : in.list(LoginForms::readUser)) {
            logins = logins.with(user);
        }
        return logins.withTokenKeys(in.list(LoginForms::readTokenKey));
    }

    private static Encoder writeTokenKey(Encoder out, TokenKey key) {
        return out.int64(key.number()).bytes(key.secret().bytes()).int64(key.madeAtMs());
    }

    private static TokenKey readTokenKey(Decoder in) throws FormatException {
        return new TokenKey(in.int64(), readSecret(in), in.int64());
    }

    private static Encoder writeUser(Encoder out, User user) {
        return out.string(user.name()).uuid(user.id()).list(user.credentials(), LoginForms::writeCredential);
    }

    private static User readUser(Decoder in) throws FormatException {
        return new User(in.string(), in.uuid(), in.list(LoginForms::readCredential));
    }

    private static void writeCredential(Encoder out, Credential credential) {
        writeMechanism(out, credential.mechanism());
        out.int32(credential.iterations()).bytes(credential.salt().bytes());
        out.bytes(credential.storedKey().bytes()).bytes(credential.serverKey().bytes());
    }

    private static Credential readCredential(Decoder in) throws FormatException {
        return new Credential(in.oneOf(MECHANISMS), in.int32(), readSecret(in), readSecret(in), readSecret(in));
    }

    private static void writeMechanism(Encoder out, ScramMechanism mechanism) {
        out.int32(MECHANISMS.indexOf(mechanism));
    }

    private static Secret readSecret(Decoder in) throws FormatException {
        return new Secret(in.bytes());
    }
}
