package dev.headrace.server;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.command.Audited;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RequireLogins;
import dev.headrace.cluster.directory.AdminReset;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;
import dev.headrace.server.http.HttpLogins;
import dev.headrace.server.login.Authenticator;
import dev.headrace.server.login.PasswordFile;
import dev.headrace.server.login.Sessions;
import dev.headrace.server.login.TokenValidator;
import dev.headrace.server.network.LoopScheduler;
import dev.headrace.server.token.BearerTokens;
import dev.headrace.server.token.Provider;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's logins: their threads, and what its start asks of the cluster. The starting thread sets it up. */
final class LoginService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LoginService.class);
    private static final String OPTION = "--admin-password-file";
    private static final String REQUIRE_LOGINS = "cluster.require-logins";
    private static final ClusterImage CLOSING = ClusterImage.EMPTY.withLogins(Logins.NONE.asRequired());

    private final NodeConfig config;
    private final Workers hashing = new Workers("login", Workers.halfTheCores());
    private final DefaultEventExecutor timer =
            new DefaultEventExecutor(new DefaultThreadFactory("headrace-login-timer", true));
    private final Authenticator authenticator = new Authenticator(this::current, hashing, new LoopScheduler(timer));
    private final @Nullable Provider provider;
    private final TokenValidator tokens;
    private volatile @Nullable Cluster cluster;
    private volatile boolean settled;

    LoginService(NodeConfig config) {
        this.config = config;
        this.provider = Provider.of(config.settings());
        this.tokens = new BearerTokens(provider, this::current, InstantSource.system(), hashing);
    }

    Authenticator authenticator() {
        return authenticator;
    }

    Executor hashing() {
        return hashing;
    }

    HttpLogins forHttp(Supplier<ClusterImage> images) {
        return new HttpLogins(images, () -> settled, authenticator, tokens);
    }

    /** The image to judge HTTP's callers by. A node that is told to require logins is not open until it can commit that. */
    ClusterImage imageForRights(ClusterImage known) {
        return config.adminPasswordFile() != null && !known.logins().required() ? CLOSING : known;
    }

    /** Fails a first start before it leaves anything behind. Later ones need the file only if the cluster is open. */
    void checkPasswordFile() throws IOException {
        Path file = config.adminPasswordFile();
        if (file != null && !DataDirectory.hasCluster(config.dataDir())) {
            PasswordFile.read(OPTION, file);
        }
    }

    void follow(Cluster member) {
        cluster = member;
    }

    /** Commits what the options and the directory ask for. The node must be registered, and serve no client yet. */
    void settle(Cluster member, DataDirectory directory) throws IOException {
        Path file = config.adminPasswordFile();
        if (file != null && !member.image().logins().required()) {
            var random = new SecureRandom();
            User admin = User.withPassword(Logins.ADMIN, PasswordFile.read(OPTION, file), random);
            var deed = new Deed(REQUIRE_LOGINS, "", "by node " + member.localNodeId());
            commit(
                    member,
                    Audited.bySystem(
                            new RequireLogins(admin, Secret.randomKey(random)), System.currentTimeMillis(), deed));
            LOG.info("The cluster now requires logins. Its super user is {}", Logins.ADMIN);
        }
        if (provider != null && !member.image().logins().required()) {
            LOG.warn(
                    "An identity provider is set, but nobody needs its tokens until a node is started with {}", OPTION);
        }
        Audited<Outcome> reset = AdminReset.find(directory);
        if (reset != null) {
            Outcome outcome = commit(member, reset);
            AdminReset.discard(directory);
            if (outcome.isDone()) {
                LOG.info("The password of {} has been reset", Logins.ADMIN);
            } else {
                LOG.warn("The password of {} was not reset. {}", Logins.ADMIN, outcome.message());
            }
        }
        settled = true;
    }

    Sessions sessions() {
        return new Sessions(authenticator, tokens, config.settings().get(NodeSettings.CONNECTIONS_MAX_REAUTH_MS));
    }

    private static Outcome commit(Cluster member, Command<Outcome> command) throws IOException {
        try {
            return member.submit(command).join();
        } catch (CompletionException e) {
            throw new IOException(
                    "Cannot set the password of " + Logins.ADMIN + ": "
                            + Outcome.of(e).message() + ". Start the node again once most nodes are up",
                    e);
        }
    }

    private Logins current() {
        Cluster member = cluster;
        return member == null ? Logins.NONE : member.image().logins();
    }

    @Override
    public void close() throws Exception {
        var unused = timer.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        hashing.close();
    }
}
