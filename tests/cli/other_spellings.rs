//! A rule on one spelling of a command holds for the program's others, and for nothing else.

use crate::sandbox::Sandbox;

/// Each row is a denied pattern, commands that it catches, and commands that it lets through.
fn check(rows: &[(&str, &[&str], &[&str])]) {
    for (pattern, caught, spared) in rows {
        let sandbox = Sandbox::with(&format!("deny = {pattern:?}"));
        sandbox.run(&["lint"]).exits(0);
        for (commands, verdict) in [(caught, "deny"), (spared, "pass")] {
            for command in *commands {
                let got = sandbox.bash(command).verdict();
                assert_eq!(got, verdict, "`{command}` with `{pattern}` denied");
            }
        }
    }
}

#[test]
fn an_alias_with_a_wildcard_leaves_the_next_operand_alone() {
    Sandbox::with("deny = 'acme destroy prod'\nprogram.acme.aliases.destroy = 'des*'").expect(&[
        ("acme des prod", "deny"),
        ("acme destroy prod", "deny"),
        ("acme des test", "pass"),
        ("acme destroy test", "pass"),
    ]);
}

#[test]
fn a_shortened_subcommand_of_npm_is_caught() {
    check(&[
        ("npm publish", &["npm pu", "npm publis"], &["npm pack"]),
        ("npm unpublish", &["npm unp a"], &["npm unstar a"]),
        ("npm deprecate", &["npm depr a b"], &["npm dedupe"]),
        (
            "npm rm",
            &["npm uninst a", "npm unl a", "npm remov a"],
            &["npm repo", "npm unstar a"],
        ),
        (
            "npm create",
            &["npm cr a", "npm ini"],
            &["npm ci", "npm in"],
        ),
        ("acme", &["npm exe -- acme"], &["npm explain acme"]),
    ]);
}

#[test]
fn an_option_is_caught_in_each_of_its_spellings() {
    check(&[
        (
            "git add -A",
            &["git add --all", "git stage -vA"],
            &["git add -u"],
        ),
        (
            "git rebase -i",
            &["git rebase --interactive main"],
            &["git rebase main"],
        ),
        ("npm install -g", &["npm --global i x"], &["npm i -D x"]),
        ("pnpm add -D", &["pnpm add --save-dev x"], &["pnpm add x"]),
        ("yarn add --dev", &["yarn add -D x"], &["yarn add x"]),
        (
            "docker run -P",
            &["docker run --publish-all x"],
            &["docker run -p 80 x"],
        ),
        (
            "kubectl apply -R",
            &["kubectl apply --recursive -f a"],
            &["kubectl apply -f a"],
        ),
        (
            "gh pr merge --squash",
            &["gh pr merge 1 -ds"],
            &["gh pr merge -r"],
        ),
        ("make -B", &["make --always-make a"], &["make -j4 a"]),
        (
            "git commit -m !--message={feat,fix}*:*",
            &["git commit -qm x"],
            &["git commit -qm 'fix: x'"],
        ),
        (
            "npm publish --dry-run=false",
            &["npm publish --dry-run=false"],
            &["npm publish --dry-run"],
        ),
    ]);
}

#[test]
fn a_subcommand_is_caught_under_each_of_its_names() {
    check(&[
        (
            "npm install",
            &["npm i", "npm add x", "npm --odd a i"],
            &["npm ci", "npm run i"],
        ),
        ("npm i", &["npm install", "npm add x"], &["npm init"]),
        (
            "npm test",
            &["npm t", "npm run-script test"],
            &["npm run lint"],
        ),
        ("npm t", &["npm run-script test"], &["npm run-script t"]),
        ("pnpm t", &["pnpm run-script test"], &["pnpm run lint"]),
        ("npm run", &["npm run-script test"], &["npm test"]),
        ("pnpm run release", &["pnpm release"], &["pnpm add release"]),
        ("yarn release", &["yarn run release"], &["yarn run lint"]),
        (
            "yarn install",
            &["yarn", "yarn --frozen-lockfile"],
            &["yarn -v", "yarn lint"],
        ),
        (
            "docker rm -f",
            &["docker container remove --force a"],
            &["docker rm a", "docker image rm -f a"],
        ),
        ("docker container rm", &["docker rm a"], &["docker rmi a"]),
        ("docker container", &["docker container ls"], &["docker ps"]),
        (
            "docker build",
            &["docker buildx build .", "docker image build ."],
            &["docker buildx ls"],
        ),
        ("gh pr create", &["gh pr new"], &["gh issue new"]),
    ]);
}

#[test]
fn a_kind_of_resource_is_caught_under_each_of_its_names() {
    check(&[
        (
            "kubectl get secret",
            &[
                "kubectl get secrets",
                "kubectl get Secret/a",
                "kubectl get po,secrets",
            ],
            &["kubectl get pods"],
        ),
        (
            "kubectl delete ns",
            &["kubectl delete namespace a"],
            &["kubectl delete pod a"],
        ),
        (
            "kubectl edit deploy/web",
            &["kubectl edit deployments.apps web"],
            &["kubectl edit deploy api"],
        ),
    ]);
}

#[test]
fn a_program_is_caught_under_each_of_its_names() {
    check(&[
        (
            "python",
            &["python3 a.py", "/usr/bin/python3.12"],
            &["pythonic"],
        ),
        (
            "python3 manage.py flush",
            &["python manage.py flush"],
            &["python manage.py test"],
        ),
        (
            "python3.8",
            &["python3.8 a.py"],
            &["python3.12 a.py", "python a.py"],
        ),
        ("python !python3", &["python a.py"], &["python3 a.py"]),
        (
            "pip install",
            &["pip3 install a", "python3 -m pip install a"],
            &["pip3 list"],
        ),
        (
            "docker compose up -d",
            &["docker-compose up --detach"],
            &["docker-compose up"],
        ),
        (
            "docker-compose up",
            &["docker compose up"],
            &["docker compose ps"],
        ),
        (
            "docker-compose",
            &["docker-compose ps"],
            &["docker compose ps"],
        ),
    ]);
}

#[test]
fn a_path_is_caught_however_it_is_written() {
    check(&[
        (
            "cat .env",
            &[
                "cat ./.env",
                "cat $PWD/.env",
                "cd src && cat ../.env",
                "cat a .env",
            ],
            &["cat ./.env.example", "cat src/.env"],
        ),
        (
            "git add .",
            &["git add ./", "cd src && git add .."],
            &["git add ./src"],
        ),
        (
            "bash ./ops/ship.sh",
            &["bash ops/ship.sh", "cd ops && bash ship.sh"],
            &["bash ship.sh"],
        ),
        (
            "kubectl apply -f prod.yml",
            &["kubectl apply --filename=./prod.yml"],
            &["kubectl apply -f ./dev.yml"],
        ),
    ]);
}

#[test]
fn a_target_is_caught_wherever_it_stands() {
    check(&[(
        "make deploy",
        &["make clean deploy", "make -j 4 a deploy b"],
        &["make -C deploy test", "make deploy-docs"],
    )]);
}

#[test]
fn a_range_and_a_hash_mean_what_they_seem_to() {
    check(&[
        (
            "ssh prod{1..20}",
            &["ssh prod13", "ssh prod20"],
            &["ssh prod21"],
        ),
        ("ssh prod{1..90000}", &["ssh prod54321"], &["ssh prod0"]),
        (
            "slack post #general",
            &["slack post '#general'"],
            &["slack post '#random'"],
        ),
        ("slack post # a comment", &["slack post x"], &["slack read"]),
    ]);
}

#[test]
fn a_list_can_be_excluded_from_one_that_holds_it() {
    Sandbox::with(
        "list = { gen = 'gen/**', all = ['@gen', 'src/**'] }
        rule.r = { writes = ['@all', '!@gen'], decision = 'deny', message = 'm' }",
    )
    .expect(&[("tee gen/a", "pass"), ("tee src/a", "deny")]);
}

#[test]
fn a_team_can_teach_aliases_and_need_not_declare_a_selectors_option() {
    Sandbox::with(
        "deny = 'acme deploy'
        program.acme = { aliases = { deploy = 'ship', export = 'x' } }
        program.'acme export'.writes = '--out'
        rule.r = { writes = 'db/**', decision = 'deny', message = 'm' }",
    )
    .expect(&[
        ("acme ship", "deny"),
        ("acme export --out db/a", "deny"),
        ("acme x --out db/a", "deny"),
        ("acme x --out a db/a", "pass"),
    ]);
}

#[test]
fn an_exception_covers_the_same_meaning_and_no_more() {
    Sandbox::with(
        "deny = ['npm', 'pnpm', 'kubectl', 'make', 'python']
        allow = ['npm install -D *', 'pnpm run *', 'kubectl get pod *', 'make test', 'make -j*', 'make -f ~/a', 'python a.py']",
    )
    .expect(&[
        ("npm i --save-dev a", "pass"),
        ("npm i -D -g a", "deny"),
        ("pnpm run lint", "pass"),
        ("pnpm unheard-of", "deny"),
        ("kubectl get po a", "pass"),
        ("kubectl get pods,secrets", "deny"),
        ("make clean test", "deny"),
        ("make -j", "pass"),
        ("make -f ~/a", "pass"),
        ("python a.py", "pass"),
        ("python3 a.py", "deny"),
    ]);
}

#[test]
fn a_check_passes_under_any_of_its_names() {
    Sandbox::with("enable = 'workflow'\nlist.checks = ['pnpm test', 'npm run lint']").expect(&[
        (
            "pnpm run test && npm run-script lint && gh pr create",
            "pass",
        ),
        ("pnpm t && npm run lint && gh pr create", "pass"),
        ("pnpm run build && npm run lint && gh pr create", "deny"),
    ]);
}

#[test]
fn a_name_in_a_pattern_is_found_in_the_value_of_a_declared_option() {
    Sandbox::with("deny = ['kubectl apply *prod*', 'git commit main']").expect(&[
        ("kubectl apply -f k8s/prod.yml", "deny"),
        ("kubectl apply -f k8s/dev.yml", "pass"),
        ("git commit -m main", "pass"),
    ]);
}

#[test]
fn what_is_only_caught_by_another_name_is_a_warning() {
    let rule = "[rule.a]\ncommand = 'python'\ndecision = 'deny'\n";
    for keys in [
        "no_match = 'python3 a'",
        "instead = 'python3 a'",
        "[expect]\npass = 'python3 a'",
    ] {
        Sandbox::with(&format!("{rule}{keys}"))
            .run(&["lint"])
            .exits(0)
            .says("other-name");
        let alike = keys.replace("python3", "python");
        Sandbox::with(&format!("{rule}{alike}"))
            .run(&["lint"])
            .exits(1);
    }
}
