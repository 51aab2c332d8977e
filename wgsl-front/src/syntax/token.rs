//! Tokens, keywords and reserved words.

use super::Symbol;
use crate::Span;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// The spelling of a word. It means nothing for other tokens.
    pub symbol: Symbol,
}

/// Declares [`TokenKind`] from the spellings of its tokens.
macro_rules! token_kinds {
    (
        keywords { $($keyword:ident $word:literal)* }
        punctuation { $($mark:ident $text:literal)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum TokenKind {
            Identifier,
            /// A word that cannot be a name: a reserved word, or one that starts with `__`.
            Reserved,
            /// Something that starts like a number. The resolver finds out whether it is one.
            Number,
            /// A character that WGSL has no use for.
            Invalid,
            UnterminatedComment,
            End,
            $($keyword,)*
            $($mark,)*
        }

        impl TokenKind {
            /// What kind of token a word is.
            pub fn of_word(word: &[u8]) -> Self {
                match word {
                    $($word => Self::$keyword,)*
                    _ if is_reserved(word) => Self::Reserved,
                    _ => Self::Identifier,
                }
            }

            pub fn is_keyword(self) -> bool {
                matches!(self, $(Self::$keyword)|*)
            }

            /// The text of a keyword or of punctuation.
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$keyword => str::from_utf8($word).unwrap_or_default(),)*
                    $(Self::$mark => $text,)*
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    keywords {
        Alias b"alias" Break b"break" Case b"case" Const b"const" ConstAssert b"const_assert"
        Continue b"continue" Continuing b"continuing" Default b"default" Diagnostic b"diagnostic"
        Discard b"discard" Else b"else" Enable b"enable" False b"false" Fn b"fn" For b"for" If b"if"
        Let b"let" Loop b"loop" Override b"override" Requires b"requires" Return b"return"
        Struct b"struct" Switch b"switch" True b"true" Underscore b"_" Var b"var" While b"while"
    }
    punctuation {
        LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
        TemplateStart "<" TemplateEnd ">" Comma "," Semicolon ";" Colon ":" Dot "." At "@"
        Arrow "->" Bang "!" Tilde "~" Plus "+" Minus "-" Star "*" Slash "/" Percent "%"
        And "&" Or "|" Xor "^" ShiftLeft "<<" ShiftRight ">>" AndAnd "&&" OrOr "||"
        Less "<" LessEqual "<=" Greater ">" GreaterEqual ">=" EqualEqual "==" BangEqual "!="
        Equal "=" PlusEqual "+=" MinusEqual "-=" StarEqual "*=" SlashEqual "/=" PercentEqual "%="
        AndEqual "&=" OrEqual "|=" XorEqual "^=" ShiftLeftEqual "<<=" ShiftRightEqual ">>="
        PlusPlus "++" MinusMinus "--"
    }
}

#[rustfmt::skip]
fn is_reserved(word: &[u8]) -> bool {
    matches!(
        word,
        [b'_', b'_', ..]
        | b"NULL" | b"Self" | b"abstract" | b"active" | b"alignas" | b"alignof" | b"as" | b"asm"
        | b"asm_fragment" | b"async" | b"attribute" | b"auto" | b"await" | b"become" | b"cast"
        | b"catch" | b"class" | b"co_await" | b"co_return" | b"co_yield" | b"coherent"
        | b"column_major" | b"common" | b"compile" | b"compile_fragment" | b"concept"
        | b"const_cast" | b"consteval" | b"constexpr" | b"constinit" | b"crate" | b"debugger"
        | b"decltype" | b"delete" | b"demote" | b"demote_to_helper" | b"do" | b"dynamic_cast"
        | b"enum" | b"explicit" | b"export" | b"extends" | b"extern" | b"external" | b"fallthrough"
        | b"filter" | b"final" | b"finally" | b"friend" | b"from" | b"fxgroup" | b"get" | b"goto"
        | b"groupshared" | b"highp" | b"impl" | b"implements" | b"import" | b"inline"
        | b"instanceof" | b"interface" | b"layout" | b"lowp" | b"macro" | b"macro_rules" | b"match"
        | b"mediump" | b"meta" | b"mod" | b"module" | b"move" | b"mut" | b"mutable" | b"namespace"
        | b"new" | b"nil" | b"noexcept" | b"noinline" | b"nointerpolation" | b"non_coherent"
        | b"noncoherent" | b"noperspective" | b"null" | b"nullptr" | b"of" | b"operator"
        | b"package" | b"packoffset" | b"partition" | b"pass" | b"patch" | b"pixelfragment"
        | b"precise" | b"precision" | b"premerge" | b"priv" | b"protected" | b"pub" | b"public"
        | b"readonly" | b"ref" | b"regardless" | b"register" | b"reinterpret_cast" | b"require"
        | b"resource" | b"restrict" | b"self" | b"set" | b"shared" | b"sizeof" | b"smooth"
        | b"snorm" | b"static" | b"static_assert" | b"static_cast" | b"std" | b"subroutine"
        | b"super" | b"target" | b"template" | b"this" | b"thread_local" | b"throw" | b"trait"
        | b"try" | b"type" | b"typedef" | b"typeid" | b"typename" | b"typeof" | b"union" | b"unless"
        | b"unorm" | b"unsafe" | b"unsized" | b"use" | b"using" | b"varying" | b"virtual"
        | b"volatile" | b"wgsl" | b"where" | b"with" | b"writeonly" | b"yield"
    )
}
