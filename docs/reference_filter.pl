# Doxygen's input filter; see docs/Doxyfile. It keeps the line numbers of the header that it prints.
use strict;
use warnings;

my ($header) = $ARGV[0] =~ m{.*include/(artesian/.*)};
undef $/;
$_ = <>;

# Doxygen 1.9.4 does not report an undocumented concept, enumerator, default constructor or
# destructor. They get a comment with an unknown command, which it reports if the name is public.
sub format_marker { return "/** \\missing_comment_on_$_[0] */ " }

my $comment = qr{^ *///.*\n}m;
my $concept = qr{^template <.*\n(?: .*\n)*concept (\w+)}m;
my $special_member = qr{^ +(?:(?:ARTESIAN_DECL|constexpr|explicit|virtual) )*~?([A-Z]\w*)\(\)}m;
s{$comment+.*|(?|$concept|$special_member)(?! = delete)}{$1 ? format_marker($1) . $& : $&}ge;

sub mark_enumerators {
  my $enumerator = qr{\w+[^,/]*};
  my $documented = qr{(?:///(?!<).*\n\s*)+$enumerator|$enumerator,?\s*/(?://|\*\*)<.*};
  return $_[0] =~ s{$documented|/[/*].*|(?=(\w+))$enumerator}{$1 ? format_marker($1) . $& : $&}ger;
}
s/^ *(?:typedef )?enum [^;{]*\{\K.*?(?=\}[ \w]*;)/mark_enumerators("$&")/gems;

# Doxygen names the header of a class or a concept, but not that of any other name in a namespace.
if (/^namespace artesian(?:::shape)? \{/m) {
  my $class_or_concept = qr{(?:template .*\n(?: .*\n)*)?(?:class|struct|concept|namespace) };
  s{^///.*\K(?=\n(?!//|\n|$class_or_concept))}{ \\header{$header}}gm;
  $_ .= "/// \\file\n";
}

# The period of "et al." must not end the brief description.
s/\bal\.\K (?=[(\d])/\\ /g;
print;
