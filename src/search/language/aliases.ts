/** Short forms and second names. Unlike synonyms, those of a line mean the same in any sentence. */
export const ALIASES = `
administrator admin
application app
argument arg
authentication auth
certificate cert
command cmd
configuration config cfg
database db
dependency dep
directory folder dir
document doc
documentation docs
email e-mail
environment env
function func fn
image img picture pic
information info
javascript js
kubernetes k8s kube
lark feishu
library lib
markdown md
merge-request mr
message msg
mongodb mongo
namespace ns
organization org
package pkg
parameter param
performance perf
photograph photo
postgresql postgres pg
production prod
pull-request pr
python py
regular-expression regex regexp
repository repo
service svc
specification spec
statistics stats
typescript ts
variable var
virtual-machine vm
yaml yml
`;
